// Runs the viewer's tests in Firefox. The import is dynamic so that it happens after the variable is set.
process.env.VIEWER_BROWSER = "firefox";
await import("../browser/viewer.test.js");
