/** @type {import("next").NextConfig} */
const config = {
  allowedDevOrigins: ["127.0.0.1"],
  poweredByHeader: false,
  devIndicators: false,
  images: { unoptimized: true },
  // `npm test` runs the type checker; a second pass would only slow every install.
  typescript: { ignoreBuildErrors: true },
};

export default config;
