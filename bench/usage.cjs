// Preloaded into a measured Node process, to report its CPU time and the most memory that it held.
process.on('exit', () => {
  require('node:fs').writeFileSync(process.env.BENCH_USAGE_FILE, JSON.stringify(process.resourceUsage()));
});
