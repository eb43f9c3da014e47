// webpack with its defaults, but for emptying dist/ first. Its own command needs a newer Node than the package does.
import webpack from "webpack";

webpack({ mode: "production", output: { clean: true } }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});
