/** Plugport's tokens and plugins' settings, which no hook and no project's .npmrc may read. */
const OWN_SECRET = /^(PLUGPORT_((ADMIN_|GITHUB_)?TOKEN$|\w*SECRET$|SETTING_)|CLAUDE_PLUGIN_OPTION_)/;

export function sharedEnvironment(): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SECRET.test(name)));
}

/** For a library that fills in variables from the process's own environment. The work must be synchronous. */
export function withoutOwnSecrets<T>(work: () => T): T {
  const hidden = Object.entries(process.env).filter(([name]) => OWN_SECRET.test(name));
  for (const [name] of hidden) delete process.env[name];
  try {
    return work();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}
