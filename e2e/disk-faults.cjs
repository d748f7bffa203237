// Preloaded into a command, to make its Nth change to the disk its last: the process is killed, or the disk is full from then on.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const { FAULT, FAULT_AT } = process.env;
const TAKE_ROOM = ["mkdirSync", "writeFileSync", "appendFileSync", "symlinkSync"];
let changes = 0;

for (const name of FAULT === "full" ? TAKE_ROOM : [...TAKE_ROOM, "renameSync", "rmSync", "chmodSync", "closeSync"]) {
  const real = fs[name];
  let isInside = false;
  fs[name] = (path, ...rest) => {
    const isIdle = name === "mkdirSync" && fs.existsSync(path);
    if (isInside || isIdle || ++changes < Number(FAULT_AT)) return real(path, ...rest);
    isInside = true;
    if (name.endsWith("FileSync")) real(path, rest[0].slice(0, rest[0].length / 2), rest[1]);
    isInside = false;
    if (FAULT === "kill") process.kill(process.pid, "SIGKILL");
    throw Object.assign(new Error(`ENOSPC: no space left on device, ${name}`), { code: "ENOSPC", syscall: name });
  };
}
syncBuiltinESMExports();
process.on("exit", () => FAULT_AT === "Infinity" && console.error(`changes: ${changes}`));
