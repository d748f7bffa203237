import { json } from "node:stream/consumers";
import { judge } from "./rules.mjs";

const call = /** @type {import("./rules.mjs").Call} */ (await json(process.stdin));
const finding = judge(call);
if (finding) {
  const { decision: permissionDecision, reason: permissionDecisionReason } = finding;
  console.log(
    JSON.stringify({
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
    }),
  );
}
