declare module "@pnpm/npm-conf" {
  export default function npmConf(): { config: { get(key: string): unknown } };
}
