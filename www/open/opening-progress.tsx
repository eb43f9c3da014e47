import { useEffect, useState } from "preact/hooks";
import { formatSize } from "../values/format.js";

export function OpeningProgress({ bytesRead, cancel }: { bytesRead?: number; cancel: () => void }) {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((seconds) => seconds + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <main class="placeholder" tabIndex={-1}>
      <div class="pass">
        <progress aria-label="Opening" />
        <p>
          <span role="status">Opening…</span> {bytesRead ? `${formatSize(bytesRead)} read, ` : ""}
          {seconds > 0 && `${seconds} s`}
        </p>
        <button onClick={cancel}>Cancel</button>
      </div>
    </main>
  );
}
