const PATHS = {
  file: "M4 1.5h5l3.5 3.5v9.5h-8.5zM9 1.5v3.5h3.5",
  folder: "M1.5 3h4.5l1.5 2h7v8h-13z",
  close: "M4 4l8 8M12 4l-8 8",
  previous: "M10 3.5l-4.5 4.5l4.5 4.5",
  next: "M6 3.5l4.5 4.5l-4.5 4.5",
  download: "M8 2v8M4.5 7l3.5 3.5l3.5-3.5M2.5 13.5h11",
  copy: "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8h.5",
  check: "M3 8.5l3.5 3.5l6.5-7.5",
  columns: "M2 2.5h12v11h-12zM6 2.5v11M10 2.5v11",
  pictures: "M2 2.5h12v11h-12zM2 11l3.5-3.5l3 3l2-2l3.5 3.5M10.5 5.5h.1",
  table: "M2 2.5h12v11h-12zM2 6h12M2 9.75h12M6 6v7.5",
  text: "M2 3.5h12M2 6.5h6M2 9.5h10M2 12.5h4",
  episodes: "M4.5 2.5l9 5.5-9 5.5z",
  damaged: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

/** It is never truly disabled, which would drop the keyboard's focus on reaching a last page. */
export function IconButton({ icon, label, disabled, onClick }: IconButtonProps) {
  return (
    <button
      class="quiet square"
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      onClick={() => disabled || onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}
