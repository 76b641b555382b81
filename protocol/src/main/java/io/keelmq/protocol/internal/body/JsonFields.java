package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONArray;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.protocol.internal.ProtocolException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of a body as leniently as RocketMQ's decoder, on which clients in other languages rely: a number may
 * be a string, an enum an ordinal, and a list a single element. A null field counts as absent. A value that cannot be
 * converted throws {@link ProtocolException}.
 */
public final class JsonFields {
    private static final Set<String> TRUE = Set.of("true", "1", "y");
    private static final Set<String> FALSE = Set.of("false", "0", "n", "", "null");

    private JsonFields() {}

    /**
     * Returns the fields of {@code json} that {@code template} also has, converted to the template's names and types.
     */
    public static JSONObject convertLike(JSONObject json, JSONObject template) {
        JSONObject converted = new JSONObject();
        template.forEach((name, example) -> {
            if (find(json, name) == null) {
                return;
            }
            if (example instanceof Boolean) {
                converted.put(name, bool(json, name));
            } else if (example instanceof Number) {
                converted.put(name, int64(json, name, 0));
            } else if (example instanceof String) {
                converted.put(name, text(json, name));
            } else if (!"".equals(find(json, name))) {
                converted.put(name, object(json, name));
            }
        });
        return converted;
    }

    /** Like RocketMQ 4, falls back to a name that differs only in letter case, hyphens and underscores. */
    private static @Nullable Object find(JSONObject json, String name) {
        if (json.containsKey(name)) {
            return json.get(name);
        }
        String wanted = normalize(name);
        for (Map.Entry<String, Object> field : json.entrySet()) {
            if (normalize(field.getKey()).equals(wanted)) {
                return field.getValue();
            }
        }
        return null;
    }

    private static String normalize(String name) {
        return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
    }

    /** Returns whichever of a field's two names is present. */
    static String either(JSONObject json, String name, String alias) {
        return find(json, name) == null && find(json, alias) != null ? alias : name;
    }

    static String text(JSONObject json, String name) {
        return toText(name, find(json, name));
    }

    static String text(JSONObject json, String name, String fallback) {
        Object value = find(json, name);
        return value == null ? fallback : toText(name, value);
    }

    private static String toText(String name, @Nullable Object value) {
        if (value instanceof String || value instanceof Number || value instanceof Boolean) {
            return value.toString();
        }
        throw wrong(name, "text");
    }

    static long int64(JSONObject json, String name, long fallback) {
        Object value = find(json, name);
        if (value instanceof JSONArray array && array.size() == 1) {
            value = array.get(0);
        }
        if (value == null) {
            return fallback;
        }
        if (value instanceof Integer || value instanceof Long) {
            return ((Number) value).longValue();
        }
        String text = value.toString().replace(",", "");
        return switch (text) {
            case "", "null", "false" -> 0;
            case "true" -> 1;
            default -> truncate(name, text);
        };
    }

    /** Size and exponent are checked first, as converting a number such as 1e999999999 would take minutes. */
    private static long truncate(String name, String text) {
        try {
            if (text.length() <= UntrustedJson.MAX_BARE_BYTES) {
                BigDecimal number = new BigDecimal(text);
                if (Math.abs((long) number.scale()) <= UntrustedJson.MAX_BARE_BYTES) {
                    return number.toBigInteger().longValueExact();
                }
            }
        } catch (NumberFormatException | ArithmeticException e) {
            throw wrong(name, "a whole number");
        }
        throw wrong(name, "a whole number");
    }

    static int int32(JSONObject json, String name, int fallback) {
        long number = int64(json, name, fallback);
        if (number != (int) number) {
            throw wrong(name, "a whole number of 32 bits");
        }
        return (int) number;
    }

    /** Returns false if the field is absent. */
    static boolean bool(JSONObject json, String name) {
        Object value = find(json, name);
        String text = String.valueOf(value).toLowerCase(Locale.ROOT);
        if (!(value instanceof Number) && !TRUE.contains(text) && !FALSE.contains(text)) {
            throw wrong(name, "true or false");
        }
        return TRUE.contains(text);
    }

    /**
     * Reads an enum constant by name or ordinal. Returns empty if the field is absent or the name is unknown.
     *
     * @param constants in the order of RocketMQ's declaration
     */
    static Optional<String> constant(JSONObject json, String name, List<String> constants) {
        String text = text(json, name, "");
        if (!text.matches("-?[0-9][0-9.]*")) {
            String wanted = normalize(text);
            return constants.stream()
                    .filter(constant -> normalize(constant).equals(wanted))
                    .findAny();
        }
        int ordinal = int32(json, name, 0);
        if (ordinal < 0 || ordinal >= constants.size()) {
            throw wrong(name, "one of " + String.join(", ", constants) + ", or its ordinal");
        }
        return Optional.of(constants.get(ordinal));
    }

    static JSONObject object(JSONObject json, String name) {
        if (find(json, name) instanceof JSONObject object) {
            return object;
        }
        throw wrong(name, "an object");
    }

    /** Returns an empty object if the field is absent. */
    static JSONObject optionalObject(JSONObject json, String name) {
        Object value = find(json, name);
        return value == null || value.equals("") ? new JSONObject() : object(json, name);
    }

    static <T> List<T> objects(JSONObject json, String name, Function<JSONObject, T> reader) {
        return elements(json, name)
                .map(element -> {
                    if (element instanceof JSONObject object) {
                        return reader.apply(object);
                    }
                    throw wrong(name, "a list of objects");
                })
                .toList();
    }

    static List<String> texts(JSONObject json, String name) {
        return elements(json, name).map(element -> toText(name, element)).toList();
    }

    /** An absent list is empty, and null elements are left out. */
    private static Stream<Object> elements(JSONObject json, String name) {
        Object value = find(json, name);
        if (value == null || value.equals("")) {
            return Stream.empty();
        }
        return value instanceof JSONArray array ? array.stream().filter(Objects::nonNull) : Stream.of(value);
    }

    private static ProtocolException wrong(String name, String kind) {
        return ProtocolException.invalidFormat(name + " in the body must be " + kind);
    }
}
