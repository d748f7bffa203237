import { devNull } from "node:os";
import type { GitSource } from "../../format/source.ts";

export type Environment = Record<string, string | undefined>;

/** Set when we are started from a git hook; they would point git at that hook's repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)$/;
const NETWORK_VARIABLES =
  /^(PATH|TMPDIR|GIT_EXEC_PATH|GIT_SSL_(CAINFO|CAPATH|NO_VERIFY)|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy)$/i;
const NETWORK_SETTINGS = /^(http\.(?:proxy|proxyauthmethod|sslcainfo|sslcapath|sslverify|sslbackend|version)) (.*)$/gm;

const ALWAYS: Environment = {
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
  GIT_NO_REPLACE_OBJECTS: "1",
  LC_ALL: "C",
};

/** The user's own git configuration and logins, with only the prompts switched off. */
export function userEnvironment(login: GitSource["login"] = null): Environment {
  const environment = { ...variablesWhere((name) => !REPOSITORY_VARIABLES.test(name)), ...ALWAYS };
  if (!login) return environment;
  // A helper that reads the environment keeps the secret out of the process list and the repository's files.
  const helper = `!f() { printf 'username=%s\\npassword=%s\\n' "$PLUGPORT_GIT_USER" "$PLUGPORT_GIT_PASSWORD"; }; f`;
  return withSettings({ ...environment, PLUGPORT_GIT_USER: login.username, PLUGPORT_GIT_PASSWORD: login.password }, [
    login.password ? ["credential.helper", ""] : ["credential.username", login.username],
    ["credential.helper", helper],
  ]);
}

/** For reading a repository that may be a stranger's: git reaches no network, and starts no program that it names. */
export function offlineEnvironment(): Environment {
  return withSettings({ ...userEnvironment(), GIT_ALLOW_PROTOCOL: "", GIT_NO_LAZY_FETCH: "1" }, [
    ["core.fsmonitor", "false"],
  ]);
}

/** No helper, header, cookie, certificate or .netrc: only what it takes to reach the network. */
export function anonymousEnvironment(httpSettings: string): Environment {
  const environment = {
    ...variablesWhere((name) => NETWORK_VARIABLES.test(name)),
    ...ALWAYS,
    HOME: devNull,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  return withSettings(
    environment,
    Array.from(httpSettings.matchAll(NETWORK_SETTINGS), ([, key = "", value = ""]) => [key, value]),
  );
}

function variablesWhere(keep: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
}

export function withSettings(environment: Environment, settings: [key: string, value: string][]): Environment {
  const first = Number(environment.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...environment, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}
