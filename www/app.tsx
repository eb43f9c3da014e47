import { useEffect } from "preact/hooks";
import { DatasetView } from "./dataset/dataset-view.js";
import { MessageView } from "./message/message-view.js";
import { START_ROUTE } from "./navigation/route.js";
import { useRouter } from "./navigation/use-router.js";
import { OpenFailure } from "./open/open-failure.js";
import { OpeningProgress } from "./open/opening-progress.js";
import { Pickers } from "./open/pickers.js";
import { ProtoList } from "./open/proto-list.js";
import { Start, UrlConsent } from "./open/start.js";
import { useDrop } from "./open/use-drop.js";
import { useOpening } from "./open/use-opening.js";
import { IconButton } from "./ui/icon.js";
import { Notice, ProblemText } from "./ui/notice.js";

export function App() {
  const router = useRouter();
  const { route } = router;
  const { state, key, opener } = useOpening(router);
  const isDragging = useDrop(opener);
  const close = (): void => router.push(START_ROUTE);

  const isOpen = state.status === "opening" || state.status === "dataset" || state.status === "message";
  const tfds = state.status === "dataset" ? state.info.tfds : undefined;
  const fullName = tfds && [tfds.name, tfds.config, tfds.version].filter(Boolean).join("/");
  const name = fullName || (isOpen && (state.input?.part ?? state.input?.name)) || "";
  useEffect(() => void (document.title = name ? `${name} – tfdata viewer` : "tfdata viewer"), [name]);

  return (
    <>
      <header class="bar">
        <img src="icon.svg" alt="" width={22} height={22} />
        {isOpen ? (
          <>
            <h1 title={name}>{name}</h1>
            <IconButton icon="close" label="Close file" onClick={close} />
            <Pickers opener={opener} />
          </>
        ) : (
          <strong>tfdata viewer</strong>
        )}
        <ProtoList
          onRemoved={() => (route.records ? router.push({ ...route, records: undefined }) : opener.reopen())}
        />
      </header>
      {state.protoProblem && (
        <Notice
          tone="danger"
          title="The .proto files are not used. Add or replace the file that is named, or remove them."
        >
          <ProblemText problem={state.protoProblem} />
        </Notice>
      )}
      {state.status === "opening" && <OpeningProgress key={key} bytesRead={state.bytesRead} cancel={close} />}
      {state.status === "dataset" && <DatasetView key={key} session={state} router={router} reopen={opener.reopen} />}
      {state.status === "message" && (
        <main key={key} class="single-message" tabIndex={-1}>
          <MessageView
            name={name}
            reader={state.reader}
            message={state.message}
            tab={route.tab}
            onTab={(tab) => router.push({ ...route, tab })}
          >
            <button class="quiet" onClick={() => router.push({ ...route, readAs: "dataset", tab: undefined })}>
              Read as a dataset
            </button>
          </MessageView>
        </main>
      )}
      {!isOpen && (
        <Start key={route.url} opener={opener} router={router}>
          {(retry) =>
            state.status === "needs-consent" ? (
              <UrlConsent url={state.url} agree={retry} />
            ) : (
              state.status === "failed" && <OpenFailure key={key} {...state} router={router} retry={retry} />
            )
          }
        </Start>
      )}
      {isDragging && <div class="drop-cover">Drop to open</div>}
    </>
  );
}
