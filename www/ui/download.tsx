// Downloading and copying.
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./icon.js";

export function download(name: string, content: Blob | Uint8Array): void {
  const link = document.createElement("a");
  // With a type that says nothing, so that no browser renders it.
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  link.download = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").replace(/_\./g, ".");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface DownloadProps {
  label: string;
  name: string;
  prominent?: boolean;
  content: () => Blob | Uint8Array | Promise<Blob | Uint8Array>;
  onSaved?: () => void;
}

export function DownloadButton({ label, name, content, prominent, onSaved }: DownloadProps) {
  const [failure, setFailure] = useState("");
  const save = async (): Promise<void> => {
    setFailure("");
    download(name, await content());
    onSaved?.();
  };
  return (
    <>
      <button
        class={prominent ? undefined : "quiet"}
        aria-label={`Download ${label}`}
        onClick={() => save().catch((error: Error) => setFailure(error.message))}
      >
        <Icon name="download" />
        {prominent ? `Download ${label}` : label}
      </button>
      {failure && (
        <span class="failure" role="alert">
          {failure}
        </span>
      )}
    </>
  );
}

export function CopyButton({ what, text }: { what: string; text: string }) {
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(""), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async (): Promise<void> => navigator.clipboard.writeText(text);
  return (
    <button
      class="quiet"
      aria-label={`Copy ${what}`}
      onClick={() =>
        copy().then(
          () => setOutcome("Copied"),
          () => setOutcome("Not allowed here"),
        )
      }
    >
      <Icon name={outcome === "Copied" ? "check" : "copy"} />
      <span aria-live="polite">{outcome || "Copy"}</span>
    </button>
  );
}
