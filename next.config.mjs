// JavaScript, because Next would need its compiler at every start to read TypeScript here.

/** No README can make a visitor's browser contact anyone else. */
const CONTENT_POLICY =
  "img-src 'self' data:; media-src 'none'; object-src 'none'; frame-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // Or `next dev` writes an AGENTS.md into the checkout.
  agentRules: false,
  experimental: { agentUpgrade: false },
  // `next dev` would log a provider's one-time code.
  logging: { incomingRequests: { ignore: [/^\/api\/auth\//] } },
  images: { unoptimized: true },
  // `npm test` checks the types, and a user's first start should not wait for that.
  typescript: { ignoreBuildErrors: true },
  serverExternalPackages: ["better-sqlite3"],
  headers: () =>
    Promise.resolve([
      {
        source: "/:path*",
        headers: [
          { key: "Content-Security-Policy", value: CONTENT_POLICY },
          { key: "X-Content-Type-Options", value: "nosniff" },
          { key: "Referrer-Policy", value: "same-origin" },
        ],
      },
    ]),
};
