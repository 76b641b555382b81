package io.keelmq.broker.internal.api;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.common.internal.time.TimeParser;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Fields;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameters of an operation. An empty one counts as absent, as that is what a form sends. */
public record Parameters(String operation, Caller caller, Map<String, String> values) implements Fields {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;
    private static final int EPOCH_SECONDS_DIGITS = 10;

    @Override
    public @Nullable String find(String name) {
        String value = values.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    int limit() {
        return (int) Fields.parse("limit", text("limit", Integer.toString(DEFAULT_LIMIT)), 1, MAX_LIMIT);
    }

    /** A time in epoch milliseconds. A number is taken as that, unless it looks like a date or like epoch seconds. */
    long timeMillis(String name, long fallback) {
        String value = find(name);
        if (value == null) {
            return fallback;
        }
        if (value.matches("[0-9]+") && value.length() != EPOCH_SECONDS_DIGITS && !TimeParser.isCompactDate(value)) {
            return Fields.parse(name, value, 0, Long.MAX_VALUE);
        }
        try {
            return TimeParser.instant(name, value, Clock.system(ZoneId.systemDefault()))
                    .toEpochMilli();
        } catch (IllegalArgumentException e) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, String.valueOf(e.getMessage()));
        }
    }

    /** Where a page starts. */
    long from() {
        return Fields.parse("from", text("from", "0"), 0, Long.MAX_VALUE);
    }

    /** Whether the name has the text of the parameter {@code q} in it, in any case. */
    boolean selects(String name) {
        return name.toLowerCase(Locale.ROOT).contains(text("q", "").strip().toLowerCase(Locale.ROOT));
    }

    <T> List<T> pageOf(List<T> all) {
        return all.stream().skip(from()).limit(limit()).toList();
    }

    /** The answer for a page of so many items in all. */
    JSONObject page(String name, List<JSONObject> items, long total) {
        return addPage(new JSONObject(), name, items, total);
    }

    JSONObject addPage(JSONObject answer, String name, List<JSONObject> items, long total) {
        long next = from() + items.size();
        return answer.fluentPut(name, items).fluentPut("total", total).fluentPut("next", next < total ? next : -1);
    }
}
