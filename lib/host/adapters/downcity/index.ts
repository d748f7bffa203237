// `plugport/downcity`, which plugins also import as `@downcity/agent`.
export { Agent, type AgentOptions } from "./agent.ts";
export type * from "./types.ts";
