import type { ComponentChildren, TargetedKeyboardEvent } from "preact";
import { useId } from "preact/hooks";

interface Choice<Name extends string> {
  label: string;
  names: readonly Name[];
  selected: Name;
  onSelect: (name: Name) => void;
}

/** `tools` stand beside the tabs and `filter` below them. The children are the selected tab's panel. */
export function Tabs<Name extends string>(
  props: Choice<Name> & { tools?: ComponentChildren; filter?: ComponentChildren; children: ComponentChildren },
) {
  const { label, names, selected, onSelect, tools, filter, children } = props;
  const id = useId();
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>): void => {
    const at = names.indexOf(selected);
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const next = (target + names.length) % names.length;
    onSelect(names[next]);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };
  return (
    <div class="tabs">
      <div class="tab-bar">
        <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
          {names.map((name) => (
            <button
              key={name}
              role="tab"
              aria-selected={name === selected}
              aria-controls={id}
              tabIndex={name === selected ? 0 : -1}
              onClick={() => onSelect(name)}
            >
              {name}
            </button>
          ))}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </div>
      {filter}
      <div role="tabpanel" id={id} aria-label={selected} tabIndex={-1}>
        {children}
      </div>
    </div>
  );
}

/** A few ways to show one thing. */
export function Switch<Name extends string>({ label, names, selected, onSelect }: Choice<Name>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {names.map((name) => (
        <button key={name} aria-pressed={name === selected} onClick={() => onSelect(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}
