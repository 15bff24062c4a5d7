package io.cdcstream.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Draws comparisons as panels of bars, two abreast, in SVG. Each panel has its own scale. */
final class Chart {
    private static final int PANELS_ABREAST = 2;
    private static final int PANEL_WIDTH = 470;
    private static final int NAME_WIDTH = 170;
    private static final int LONGEST_BAR = 185;
    private static final int LINE = 22;
    private static final int MARGIN = 12;

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    /** The comparisons have the same contenders. */
    static String of(List<Comparison> comparisons) {
        int panelHeight = (comparisons.get(0).runs().size() + 2) * LINE;
        int rows = (comparisons.size() + PANELS_ABREAST - 1) / PANELS_ABREAST;
        Chart chart = new Chart();
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                PANELS_ABREAST * PANEL_WIDTH + MARGIN, rows * panelHeight + MARGIN);
        chart.add("<rect width='100%%' height='100%%' fill='white'/>");
        for (int i = 0; i < comparisons.size(); i++) {
            chart.add(
                    "<g transform='translate(%d %d)'>",
                    MARGIN + i % PANELS_ABREAST * PANEL_WIDTH, MARGIN + i / PANELS_ABREAST * panelHeight);
            chart.panel(comparisons.get(i));
            chart.add("</g>");
        }
        chart.add("</svg>");
        return chart.svg.toString();
    }

    private void panel(Comparison comparison) {
        add(
                "<text y='14' font-size='14' font-weight='bold'>%s %s, thousand rows a second</text>",
                comparison.source(), comparison.phase());
        double fastest = comparison.runs().keySet().stream()
                .mapToDouble(contender -> comparison.median(contender).rowsASecond())
                .max()
                .orElseThrow();
        int top = LINE;
        for (Contender contender : comparison.runs().keySet()) {
            double rate = comparison.median(contender).rowsASecond();
            long width = Math.round(LONGEST_BAR * rate / fastest);
            OptionalDouble ratio = comparison.timesTheFasterPeer(contender);
            add("<text y='%d'>%s</text>", top + 15, contender.title);
            add(
                    "<rect x='%d' y='%d' width='%d' height='16' fill='%s'/>",
                    NAME_WIDTH, top + 3, width, contender.isOurs() ? "#1f6feb" : "#a0a8b0");
            add(
                    "<text x='%d' y='%d'>%,.0f%s</text>",
                    NAME_WIDTH + width + 6,
                    top + 15,
                    rate / 1000,
                    contender.isOurs() && ratio.isPresent()
                            ? String.format(Locale.ROOT, " (%.1f×)", ratio.getAsDouble())
                            : "");
            top += LINE;
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
