/** @type {import('next').NextConfig} */
export default {
  output: "standalone",
  outputFileTracingRoot: import.meta.dirname,
  poweredByHeader: false,
  images: { unoptimized: true },
  turbopack: { root: import.meta.dirname },
  // `npm test` runs the type checker; running it here too only slows the install.
  typescript: { ignoreBuildErrors: true },
};
