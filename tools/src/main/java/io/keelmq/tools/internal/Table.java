package io.keelmq.tools.internal;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Prints rows as aligned columns of escaped text. Columns of {@link Number}s are right-aligned. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final int[] widths;
    private final boolean[] numeric;

    public Table(String... headings) {
        widths = new int[headings.length];
        numeric = new boolean[headings.length];
        add((Object[]) headings);
    }

    /** Takes one cell for each heading. */
    public void add(Object... cells) {
        List<String> row = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            String text = SafeText.line(cells[column].toString());
            numeric[column] |= cells[column] instanceof Number;
            widths[column] = Math.max(widths[column], text.length());
            row.add(text);
        }
        rows.add(row);
    }

    public void print(PrintStream out) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String text = row.get(column);
                String padding = " ".repeat(widths[column] - text.length());
                line.append(numeric[column] ? padding + text : text + padding).append("  ");
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
