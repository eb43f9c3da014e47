import { useEffect, useMemo, useRef } from "preact/hooks";
import { formatMean } from "tfdata-wasm";
import uPlot from "uplot";
import { formatCount } from "../values/format.js";
import type { Bins } from "../worker/histogram.js";

interface PlotProps {
  label: string;
  height: number;
  data: uPlot.AlignedData;
  series: uPlot.Series[];
  showScale: boolean;
  /** The text for the point under the pointer. */
  describe: (at: number) => string;
  scales?: uPlot.Scales;
  /** Where to put the cursor. */
  marker?: number;
}

/** The first line has the theme's colour. These are for the others. */
const LINE_COLOURS = ["#e8710a", "#1a9c5b", "#d6336c", "#9368e9", "#0e9aa7", "#a68a00", "#868e96"];
/** The width of a digit in the axes' font, with a little to spare. */
const DIGIT_WIDTH = 7;

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

function tickText(tick: number): string {
  const size = Math.abs(tick);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return Number(tick.toPrecision(3)).toExponential();
  return size >= 1e4 && Number(tick.toPrecision(4)) === tick
    ? compact.format(tick)
    : String(Number(tick.toPrecision(12)));
}

/** Leaves out a label that would be cut off at either end of the plot. */
function horizontalLabels(plot: uPlot, ticks: number[]): (string | null)[] {
  return ticks.map((tick) => {
    const centre = plot.valToPos(tick, "x", true) / devicePixelRatio;
    const halfWidth = (tickText(tick).length * DIGIT_WIDTH) / 2;
    return centre >= halfWidth && centre + halfWidth <= plot.width ? tickText(tick) : null;
  });
}

/** Large numbers in a narrow range have long labels, which need more room between them. */
function tickSpacing(_: uPlot, __: number, min: number, max: number): number {
  const digits = Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min)) || 0;
  return DIGIT_WIDTH * (9 + Math.min(12, Math.max(0, digits)));
}

function verticalAxisWidth(_: uPlot, labels: string[] | null): number {
  return 12 + DIGIT_WIDTH * Math.max(3, ...(labels ?? []).map((label) => label.length));
}

function Plot(props: PlotProps) {
  const frame = useRef<HTMLDivElement>(null);
  const readout = useRef<HTMLSpanElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;

  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    const { height, series, showScale, scales, data } = latest.current;
    // A style sheet cannot colour a canvas, so the colours are read from properties that the frame does not use.
    const style = getComputedStyle(element);
    const axis: uPlot.Axis = {
      stroke: () => style.color,
      font: `11px ${style.fontFamily}`,
      ticks: { show: false },
    };
    const setCursor = ({ cursor: { idx } }: uPlot): void => {
      if (readout.current) readout.current.textContent = typeof idx === "number" ? latest.current.describe(idx) : "";
    };
    const options: uPlot.Options = {
      width: element.clientWidth,
      height,
      padding: [8, 16, 0, showScale ? 0 : 16],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: showScale } },
      scales: { ...scales, x: { time: false, ...scales?.x } },
      axes: [
        { ...axis, size: 20, gap: 4, space: tickSpacing, values: horizontalLabels, grid: { show: false } },
        {
          ...axis,
          size: verticalAxisWidth,
          values: (_, ticks) => ticks.map(tickText),
          show: showScale,
          grid: { stroke: () => style.borderTopColor, width: 1 },
        },
      ],
      series: [
        {},
        ...series.map((one, index) => ({
          points: { show: false },
          [showScale ? "stroke" : "fill"]: () => LINE_COLOURS[(index % 8) - 1] ?? style.caretColor,
          ...one,
        })),
      ],
      hooks: { setCursor: [setCursor] },
    };
    const drawn = (plot.current = new uPlot(options, data, element));
    const sizes = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height }));
    sizes.observe(element);
    const theme = matchMedia("(prefers-color-scheme: dark)");
    theme.onchange = () => drawn.redraw();
    return () => {
      theme.onchange = null;
      sizes.disconnect();
      drawn.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData(props.data), [props.data]);
  useEffect(() => {
    const { current: drawn } = plot;
    // The scales are not set until the plot's own microtask has run.
    queueMicrotask(
      () => props.marker !== undefined && drawn?.setCursor({ left: drawn.valToPos(props.marker, "x"), top: 0 }),
    );
  }, [props.marker]);

  return (
    <div class="plot" ref={frame} role="img" aria-label={props.label} style={{ height: `${props.height}px` }}>
      <span class="readout" ref={readout} />
    </div>
  );
}

interface LinePlotProps {
  label: string;
  lines: Float64Array[];
  itemText: (at: number) => string;
  marker?: number;
}

/** A point between two gaps is on no line, so it gets a dot. Points that fall on one pixel share theirs. */
function isolatedPoints(plot: uPlot, series: number): number[] {
  const heights = plot.data[series];
  const [first = 0, last = -1] = plot.series[0].idxs ?? [];
  const byPixel = new Map<number, number>();
  for (let at = first; at <= last; at++) {
    const height = heights[at] ?? null;
    if (height === null || (heights[at - 1] ?? heights[at + 1] ?? null) !== null) continue;
    byPixel.set(Math.round(plot.valToPos(at, "x")) * plot.height + Math.round(plot.valToPos(height, "y")), at);
  }
  return [...byPixel.values()];
}

export function LinePlot({ label, lines, itemText, marker }: LinePlotProps) {
  const data = useMemo((): uPlot.AlignedData => {
    const heights = lines.map((line) => Array.from(line, (number) => (Number.isFinite(number) ? number : null)));
    return [Uint32Array.from(lines[0].keys()), ...heights];
  }, [lines]);
  const hasGaps = useMemo(() => lines.some((line) => !line.every(Number.isFinite)), [lines]);
  const describe = (at: number): string => `[${at}] ${itemText(at)}`;
  return (
    <>
      <Plot
        label={label}
        height={150}
        data={data}
        series={lines.map(() => ({
          width: 1.25,
          points: { show: false, size: 3, width: 1.5, filter: isolatedPoints },
        }))}
        showScale
        marker={marker}
        describe={describe}
      />
      {hasGaps && <p class="hint">A gap is a value that is NaN, infinite or absent.</p>}
      {lines.length > 1 && (
        <p class="line muted">
          {lines.map((_, index) => (
            <span key={index}>
              <span class="swatch" style={{ background: LINE_COLOURS[(index % 8) - 1] ?? "var(--data)" }} /> {index}
            </span>
          ))}
        </p>
      )}
    </>
  );
}

export function HistogramPlot({ label, bins }: { label: string; bins: Bins }) {
  const { start, width, counts } = bins;
  const edge = (bin: number): number => start + bin * width;
  // An edge needs as many digits as tell it from the edges beside it.
  const edgeText = (bin: number): string =>
    formatMean({ dtype: null, min: edge(bin - 1), mean: edge(bin), max: edge(bin + 1) });
  // The last edge has no bar, and makes room for the one before it.
  const data = useMemo((): uPlot.AlignedData => [[...counts, 0].map((_, bin) => edge(bin)), [...counts, null]], [bins]);
  const describe = (bin: number): string =>
    bin < counts.length ? `${edgeText(bin)} to ${edgeText(bin + 1)}: ${formatCount(counts[bin])}` : "";
  const series = { width: 0, paths: uPlot.paths.bars?.({ size: [1, Infinity], gap: 1, align: 1 }) };
  const scales: uPlot.Scales = { y: { range: (_, __, max) => [0, max] } };
  return (
    <Plot
      label={label}
      height={120}
      data={data}
      series={[series]}
      scales={scales}
      showScale={false}
      describe={describe}
    />
  );
}
