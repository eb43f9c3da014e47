import { useEffect, useMemo, useRef } from "preact/hooks";
import { formatMean } from "tfdata-wasm";
import uPlot from "uplot";
import { formatCount } from "../values/format.js";
import type { Numbers } from "../values/tensors.js";
import type { Bins } from "../worker/histogram.js";

interface PlotProps {
  label: string;
  height: number;
  data: uPlot.AlignedData;
  series: uPlot.Series;
  showScale: boolean;
  /** The text for the point under the pointer. */
  describe: (at: number) => string;
  scales?: uPlot.Scales;
}

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

function tickText(tick: number): string {
  const size = Math.abs(tick);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return Number(tick.toPrecision(3)).toExponential();
  return size >= 1e4 && Number(tick.toPrecision(4)) === tick
    ? compact.format(tick)
    : String(Number(tick.toPrecision(12)));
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
    // A canvas knows nothing of style sheets, so the colours ride on properties that the frame does not use itself.
    const style = getComputedStyle(element);
    const axis: uPlot.Axis = {
      stroke: () => style.color,
      font: `11px ${style.fontFamily}`,
      ticks: { show: false },
      values: (_, ticks) => ticks.map(tickText),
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
        { ...axis, size: 20, gap: 4, space: 64, grid: { show: false } },
        { ...axis, size: 48, show: showScale, grid: { stroke: () => style.borderTopColor, width: 1 } },
      ],
      series: [{}, { points: { show: false }, [showScale ? "stroke" : "fill"]: () => style.caretColor, ...series }],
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

  return (
    <div class="plot" ref={frame} role="img" aria-label={props.label} style={{ height: `${props.height}px` }}>
      <span class="readout" ref={readout} />
    </div>
  );
}

export function LinePlot({
  label,
  numbers,
  itemText,
}: {
  label: string;
  numbers: Numbers;
  itemText: (at: number) => string;
}) {
  const data = useMemo((): uPlot.AlignedData => {
    const heights = Array.from(numbers, (number) => (Number.isFinite(Number(number)) ? Number(number) : null));
    return [Uint32Array.from(heights.keys()), heights];
  }, [numbers]);
  const describe = (at: number): string => `[${at}] ${itemText(at)}`;
  return <Plot label={label} height={150} data={data} series={{ width: 1.25 }} showScale describe={describe} />;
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
      series={series}
      scales={scales}
      showScale={false}
      describe={describe}
    />
  );
}
