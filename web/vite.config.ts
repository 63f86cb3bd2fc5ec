import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const daemon = process.env.KLEETUNE_URL;
const inBrowser = { testTimeout: 180_000, hookTimeout: 300_000, fileParallelism: false };

export default defineConfig({
  // Relative addresses let the dashboard work under any proxy's path prefix.
  base: "./",
  plugins: [react()],
  // The content-security policy allows no inlined fonts or scripts.
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    license: { fileName: "licences.md" },
  },
  server: { proxy: daemon ? { "/api": daemon } : {} },
  test: {
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts"] } },
      { test: { name: "e2e", include: ["e2e/**/*.test.ts"], ...inBrowser } },
      { test: { name: "bench", include: ["bench/**/*.bench.ts"], ...inBrowser } },
    ],
  },
});
