// The browsers that the tests drive.
import { existsSync } from "node:fs";
import { ScriptError, outputOf, which } from "../shell.js";
import { cachePath, installFromCondaForge, installFromDebian } from "./install.js";

/**
 * The path of a program: from its environment variable, where it is usually found, or newly installed.
 * @param {{ variable: string, find: () => string | undefined, install: () => boolean, advice: string }} program
 */
function ensure({ variable, find, install, advice }) {
  const path = process.env[variable] || find() || (install() && find());
  if (!path) throw new ScriptError(`${advice}, or set ${variable} to the path of its program.`);
  return path;
}

export function ensureChromium() {
  const applications = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    `${process.env.ProgramFiles}\\Google\\Chrome\\Application\\chrome.exe`,
  ];
  return ensure({
    variable: "CHROMIUM",
    find: () => which("chromium", "chromium-browser", "google-chrome") ?? applications.find(existsSync),
    install: () => installFromDebian(["chromium", "chromium-driver"]),
    advice: `The tests need Chromium or Chrome. Install one ("sudo apt install chromium chromium-driver")`,
  });
}

export function ensureChromedriver() {
  return ensure({
    variable: "CHROMEDRIVER",
    find: () => which("chromedriver"),
    install: () => installFromDebian(["chromium", "chromium-driver"]),
    advice: `The tests need ChromeDriver. Install it ("sudo apt install chromium-driver", "brew install chromedriver")`,
  });
}

export function ensureFirefox() {
  const places = () => [
    cachePath("firefox/bin/firefox"),
    which("firefox", "firefox-esr"),
    "/Applications/Firefox.app/Contents/MacOS/firefox",
  ];
  return ensure({
    variable: "FIREFOX",
    // conda-forge's Firefox is there, yet cannot start, where the system lacks GTK.
    find: () => places().find((path) => path && outputOf([path, "--version"])),
    install: () =>
      (installFromCondaForge("firefox", ["firefox"]) &&
        Boolean(outputOf([cachePath("firefox/bin/firefox"), "--version"]))) ||
      installFromDebian(["firefox-esr"]),
    advice: `The tests need Firefox. Install it ("sudo apt install firefox-esr")`,
  });
}
