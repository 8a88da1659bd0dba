import type { Page } from 'playwright-core';

/**
 * Reads a chart's line back from the pixels of its canvas. For each column from the line's start to its end: its
 * height as a share of the canvas, or null where nothing is drawn.
 */
async function plottedLine(page: Page, title: string, colorVariable: string): Promise<(number | null)[]> {
  const chart = page.getByRole('region', { name: title }).locator('canvas');
  const heights = await chart.evaluate((canvas: HTMLCanvasElement, variable) => {
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext('2d');
    if (!copy) throw new Error('No 2D context');
    copy.drawImage(canvas, 0, 0);
    const pixels = copy.getImageData(0, 0, width, height).data;
    const hex = getComputedStyle(canvas).getPropertyValue(variable);
    const color = [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16));
    return Array.from({ length: width }, (_, x) => {
      for (let y = 0; y < height; y++) {
        const at = 4 * (y * width + x);
        const isLine = pixels[at + 3] > 200 && color.every((part, index) => Math.abs(pixels[at + index] - part) < 24);
        if (isLine) return 1 - y / height;
      }
      return null;
    });
  }, colorVariable);
  const isDrawn = (height: number | null): boolean => height !== null;
  return heights.slice(heights.findIndex(isDrawn), heights.findLastIndex(isDrawn) + 1);
}

export interface LineShape {
  widthPx: number;
  /** From the line's lowest point to its highest, as a share of the canvas. */
  rise: number;
  /** The columns within the line where nothing is drawn. */
  gapPx: number;
}

export async function plottedShape(page: Page, title: string, colorVariable: string): Promise<LineShape> {
  const line = await plottedLine(page, title, colorVariable);
  const drawn = line.filter((height) => height !== null);
  const rise = drawn.length > 0 ? Math.max(...drawn) - Math.min(...drawn) : 0;
  return { widthPx: line.length, rise, gapPx: line.length - drawn.length };
}
