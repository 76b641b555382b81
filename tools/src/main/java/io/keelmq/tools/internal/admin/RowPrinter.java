package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Units;
import java.util.List;
import java.util.function.Function;

/**
 * Prints rows as JSON Lines or as aligned tables. A table has at most a thousand rows, so that a long list needs little
 * memory.
 */
final class RowPrinter {
    private static final int MAX_ROWS = 1000;

    private final Terminal terminal;
    private final boolean json;
    private final String ifEmpty;
    private final Function<JSONObject, List<Object>> cells;
    private final String[] headings;
    private Table table;
    private long rows;

    RowPrinter(
            Terminal terminal,
            boolean json,
            String ifEmpty,
            Function<JSONObject, List<Object>> cells,
            String... headings) {
        this.terminal = terminal;
        this.json = json;
        this.ifEmpty = ifEmpty;
        this.cells = cells;
        this.headings = headings;
        table = new Table(headings);
    }

    /** Returns the start of a message's body, for a table cell. */
    static String preview(JSONObject message) {
        String body = message.getString("body");
        if (body == null) {
            return "[" + Units.bytes(message.getLongValue("bodyBytes")) + ", binary]";
        }
        return body.codePointCount(0, body.length()) <= 40
                ? body
                : body.substring(0, body.offsetByCodePoints(0, 40)) + "...";
    }

    void add(JSONObject item) {
        if (json) {
            terminal.out().println(SafeText.json(item.toString()));
            return;
        }
        if (rows > 0 && rows % MAX_ROWS == 0) {
            table.print(terminal.out());
            table = new Table(headings);
        }
        rows++;
        table.add(cells.apply(item).toArray());
    }

    void finish() {
        if (rows > 0) {
            table.print(terminal.out());
        } else if (!json) {
            terminal.note(ifEmpty);
        }
    }
}
