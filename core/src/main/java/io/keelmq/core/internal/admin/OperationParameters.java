package io.keelmq.core.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.time.TimeParser;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives an API operation typed access to its parameters. An empty parameter counts as absent, because that is what a
 * form sends.
 */
record OperationParameters(String operation, Principal principal, Map<String, String> values) {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;
    private static final int EPOCH_SECONDS_DIGITS = 10;

    @Nullable
    String find(String name) {
        String value = values.get(name);
        return value == null || value.isEmpty() ? null : value;
    }

    String text(String name) {
        String value = find(name);
        if (value == null) {
            throw badField(name, "is missing");
        }
        return value;
    }

    String text(String name, String fallback) {
        return Objects.requireNonNullElse(find(name), fallback);
    }

    boolean bool(String name, boolean fallback) {
        return Boolean.parseBoolean(text(name, Boolean.toString(fallback)));
    }

    /** Throws {@link BrokerException} unless the parameter is a whole number from {@code min} to {@code max}. */
    long number(String name, long min, long max) {
        long number;
        try {
            number = Long.parseLong(text(name));
        } catch (NumberFormatException e) {
            throw badField(name, "is not a whole number");
        }
        if (number < min || number > max) {
            throw badField(name, "is out of range");
        }
        return number;
    }

    long number(String name, long min, long max, long fallback) {
        return find(name) == null ? fallback : number(name, min, max);
    }

    private static BrokerException badField(String name, String problem) {
        return new BrokerException(Status.BAD_REQUEST, "the field " + name + " " + problem);
    }

    int limit() {
        return (int) number("limit", 1, MAX_LIMIT, DEFAULT_LIMIT);
    }

    /**
     * Returns a time in epoch milliseconds. A number is taken as that, unless it looks like a date or like epoch
     * seconds.
     */
    long timeMillis(String name, long fallback) {
        String value = find(name);
        if (value == null) {
            return fallback;
        }
        if (value.matches("[0-9]+") && value.length() != EPOCH_SECONDS_DIGITS && !TimeParser.isCompactDate(value)) {
            return number(name, 0, Long.MAX_VALUE);
        }
        try {
            return TimeParser.instant(name, value, Clock.system(ZoneId.systemDefault()))
                    .toEpochMilli();
        } catch (IllegalArgumentException e) {
            throw new BrokerException(Status.INVALID_ARGUMENT, String.valueOf(e.getMessage()));
        }
    }

    /** Where a page starts. */
    long from() {
        return number("from", 0, Long.MAX_VALUE, 0);
    }

    /** Whether the name contains the text of the parameter {@code q}, ignoring case. */
    boolean selects(String name) {
        return name.toLowerCase(Locale.ROOT).contains(text("q", "").strip().toLowerCase(Locale.ROOT));
    }

    <T> List<T> pageOf(List<T> all) {
        return all.stream().skip(from()).limit(limit()).toList();
    }

    /** Builds the response for one page of a list that has {@code total} items. */
    JSONObject page(String name, List<JSONObject> items, long total) {
        return addPage(new JSONObject(), name, items, total);
    }

    JSONObject addPage(JSONObject response, String name, List<JSONObject> items, long total) {
        long next = from() + items.size();
        return response.fluentPut(name, items).fluentPut("total", total).fluentPut("next", next < total ? next : -1);
    }
}
