// The tests are imported into one process so that they share one browser.
import "./viewer/opening.js";
import "./viewer/starting-data.js";
import "./viewer/browsing.js";
import "./viewer/navigation.js";
import "./viewer/values.js";
import "./viewer/drawing.js";
import "./viewer/pictures.js";
import "./viewer/playing.js";
import "./viewer/passes.js";
import "./viewer/tfds.js";
import "./viewer/statistics.js";
import "./viewer/messages.js";
import "./viewer/filtering.js";
import "./viewer/schemas.js";
import "./viewer/quality.js";
