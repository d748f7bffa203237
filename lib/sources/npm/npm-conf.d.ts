declare module "@pnpm/npm-conf" {
  export default function npmConf(options: { global: boolean }): { config: { get(key: string): unknown } };
}
