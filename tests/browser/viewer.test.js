// In one file, so that all share one browser.
import "./viewer/opening.js";
import "./viewer/browsing.js";
import "./viewer/values.js";
import "./viewer/passes.js";
import "./viewer/messages.js";
import "./viewer/quality.js";
