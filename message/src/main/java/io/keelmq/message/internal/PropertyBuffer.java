package io.keelmq.message.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds a message's properties in their stored form, {@code name 01 value 02} repeated, and indexes those listed in
 * {@link PropertyName}. It is reusable, allocates nothing once it has grown, and is not thread-safe.
 *
 * <p>It drops {@code __CRC32#}, {@code POP_CK} and the pairs that clients would drop. If a name repeats, the last value
 * counts, as it does in clients.
 */
@SuppressWarnings("EnumOrdinal") // the ordinals index arrays that never leave this object
public final class PropertyBuffer {
    static final byte NAME_END = 1;
    static final byte VALUE_END = 2;
    /** Lets the parser read whole 8-byte words without checking for the end. */
    private static final int SLACK_BYTES = 2 * Long.BYTES;

    private static final long EVEN_BYTES = 0x00FF00FF00FF00FFL;
    private static final long EVEN_SHORTS = 0x0000FFFF0000FFFFL;
    private static final int POWER_4 = 31 * 31 * 31 * 31;
    private static final int POWER_8 = (int) ((long) POWER_4 * POWER_4);

    static final int NAMES = PropertyName.values().length;

    private final int[] valueFrom = new int[NAMES];
    private final int[] valueTo = new int[NAMES];
    private byte[] bytes = new byte[512];
    private int length;
    private int present;

    /** Where the first {@link #knownPairs} pairs start, and then where they end. A look-up by text fills it. */
    private int[] pairStarts = new int[16];

    private int knownPairs;

    private @Nullable PropertyLayout layout;
    private int lastParsedBytes = -1;

    /** Encodes pairs for a request header or a batch entry. */
    public static String encode(Map<String, String> properties) {
        StringBuilder text = new StringBuilder();
        properties.forEach((name, value) -> text.append(encode(name, value)));
        return text.toString();
    }

    private static String encode(String name, String value) {
        if (hasSeparator(name) || hasSeparator(value)) {
            throw new IllegalArgumentException("a property's name and value cannot contain U+0001 or U+0002");
        }
        return name + (char) NAME_END + value + (char) VALUE_END;
    }

    private static boolean hasSeparator(String text) {
        return text.indexOf(NAME_END) >= 0 || text.indexOf(VALUE_END) >= 0;
    }

    public PropertyBuffer clear() {
        length = 0;
        present = 0;
        knownPairs = 0;
        return this;
    }

    /** Adds encoded pairs; the last {@code 02} may be missing. */
    public PropertyBuffer addAll(byte[] source, int from, int count) {
        reserve(count + 1);
        System.arraycopy(source, from, bytes, length, count);
        return length == 0 ? parseFirst(count) : parseAppended(count);
    }

    /** Like {@link #addAll(byte[], int, int)}; the source's position is left alone. */
    public PropertyBuffer addAll(ByteBuffer source, int from, int count) {
        reserve(count + 1);
        source.get(from, bytes, length, count);
        return length == 0 ? parseFirst(count) : parseAppended(count);
    }

    public PropertyBuffer addAll(Map<String, String> properties) {
        byte[] encoded = encode(properties).getBytes(UTF_8);
        return addAll(encoded, 0, encoded.length);
    }

    /** Adds pairs that were parsed before, which is cheaper than parsing them again. */
    public PropertyBuffer addAll(PropertyBuffer other) {
        reserve(other.length);
        System.arraycopy(other.bytes, 0, bytes, length, other.length);
        return addParsed(other.length, other.present, other.valueFrom, other.valueTo);
    }

    /** Takes in the {@code count} bytes that were just copied to the end, whose values are known to lie at these places. */
    private PropertyBuffer addParsed(int count, int names, int[] from, int[] to) {
        int start = length;
        for (int rest = names; rest != 0; rest &= rest - 1) {
            int name = Integer.numberOfTrailingZeros(rest);
            valueFrom[name] = start + from[name];
            valueTo[name] = start + to[name];
        }
        present |= names;
        length = start + count;
        return this;
    }

    private void reserve(int count) {
        int needed = length + count + SLACK_BYTES;
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
        }
    }

    /** Two texts of the same length in a row make it worth remembering their layout. */
    private PropertyBuffer parseFirst(int count) {
        if (layout != null && layout.matches(bytes, count)) {
            bytes[count] = VALUE_END;
            return addParsed(layout.length, layout.present, layout.valueFrom, layout.valueTo);
        }
        if (count != lastParsedBytes || count > TextTemplate.MAX_BYTES) {
            lastParsedBytes = count;
            return parseAppended(count);
        }
        PropertyLayout learned = layout == null ? new PropertyLayout() : layout;
        learned.setSample(bytes, count);
        parseAppended(count);
        learned.setResult(bytes, length, present, valueFrom, valueTo);
        layout = learned;
        lastParsedBytes = -1;
        return this;
    }

    /** Parses the {@code count} bytes that were just copied to the end, and removes the pairs that are dropped. */
    private PropertyBuffer parseAppended(int count) {
        int end = length + count;
        byte[] text = bytes;
        text[end] = VALUE_END; // a sentinel that ends every search
        int kept = length;
        int found = present;
        for (int pair = kept, pairEnd; pair < end; pair = pairEnd + 1) {
            int nameEnd = ByteSearch.next(text, pair, NAME_END, VALUE_END);
            pairEnd = text[nameEnd] == VALUE_END ? nameEnd : ByteSearch.next(text, nameEnd + 1, VALUE_END);
            if (nameEnd == pair || nameEnd + 1 >= pairEnd) {
                continue;
            }
            PropertyName name = PropertyName.match(text, pair, nameEnd);
            if (name == PropertyName.CHECKSUM || name == PropertyName.POP_CK) {
                continue;
            }
            int shift = pair - kept;
            if (shift > 0) {
                System.arraycopy(text, pair, text, kept, pairEnd + 1 - pair);
            }
            if (name != null) {
                found |= 1 << name.ordinal();
                valueFrom[name.ordinal()] = nameEnd + 1 - shift;
                valueTo[name.ordinal()] = pairEnd - shift;
            }
            kept = pairEnd + 1 - shift;
        }
        length = kept;
        present = found;
        return this;
    }

    public boolean has(PropertyName name) {
        return (present & (1 << name.ordinal())) != 0;
    }

    /** Where the value starts in {@link #bytes}; only if {@link #has}. */
    public int valueFrom(PropertyName name) {
        return valueFrom[name.ordinal()];
    }

    /** Where the value ends in {@link #bytes}; only if {@link #has}. */
    public int valueTo(PropertyName name) {
        return valueTo[name.ordinal()];
    }

    public @Nullable String value(PropertyName name) {
        return has(name) ? text(valueFrom(name), valueTo(name)) : null;
    }

    /** Looks through all pairs, so it is slower than {@link #value(PropertyName)}. */
    public @Nullable String value(String name) {
        int pair = lastPairOf(name);
        return pair < 0 ? null : text(nameEndOf(pairStarts[pair]) + 1, pairStarts[pair + 1] - 1);
    }

    /** Returns the property as a number, or the fallback if it is absent or not an integer. */
    public long number(String name, long fallback) {
        String value = value(name);
        try {
            return value == null ? fallback : Long.parseLong(value);
        } catch (NumberFormatException e) {
            return fallback;
        }
    }

    /** Returns the number of the last pair with this name, or -1. */
    private int lastPairOf(String name) {
        while (pairStarts[knownPairs] < length) {
            if (knownPairs + 1 == pairStarts.length) {
                pairStarts = Arrays.copyOf(pairStarts, 2 * pairStarts.length);
            }
            pairStarts[knownPairs + 1] = ByteSearch.next(bytes, pairStarts[knownPairs], VALUE_END) + 1;
            knownPairs++;
        }
        int pair = knownPairs - 1;
        while (pair >= 0 && !isNamed(pairStarts[pair], name)) {
            pair--;
        }
        return pair;
    }

    private boolean isNamed(int pairStart, String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c >= 0x80) { // from here on, characters and bytes differ
                return text(pairStart, nameEndOf(pairStart)).equals(name);
            }
            if (c == NAME_END || bytes[pairStart + i] != c) {
                return false;
            }
        }
        return bytes[pairStart + name.length()] == NAME_END;
    }

    private int nameEndOf(int pairStart) {
        return ByteSearch.next(bytes, pairStart, NAME_END);
    }

    public PropertyBuffer remove(String name) {
        if (lastPairOf(name) < 0) {
            return this;
        }
        int first = 0;
        while (!isNamed(pairStarts[first], name)) {
            first++;
        }
        // The pairs before the first match stay as they are. The others move up, and are parsed again.
        int from = pairStarts[first];
        PropertyName indexed = PropertyName.match(bytes, from, nameEndOf(from));
        present &= indexed == null ? -1 : ~(1 << indexed.ordinal());
        int end = from;
        for (int pair = first + 1; pair < knownPairs; pair++) {
            if (!isNamed(pairStarts[pair], name)) {
                int pairBytes = pairStarts[pair + 1] - pairStarts[pair];
                System.arraycopy(bytes, pairStarts[pair], bytes, end, pairBytes);
                end += pairBytes;
            }
        }
        length = from;
        knownPairs = first;
        return parseAppended(end - from);
    }

    /** Replaces any value that the property had. */
    public PropertyBuffer put(String name, String value) {
        byte[] pair = encode(name, value).getBytes(UTF_8);
        return remove(name).addAll(pair, 0, pair.length);
    }

    public PropertyBuffer put(String name, long value) {
        return put(name, Long.toString(value));
    }

    /** Sets a property whose value is a topic or group name, which may contain the property separators. */
    public PropertyBuffer putName(String property, String name) {
        return put(property, NameEscapes.escape(name));
    }

    /** Returns the topic or group name that {@link #putName} stored, or null if the property is absent. */
    public @Nullable String name(String property) {
        String value = value(property);
        return value == null ? null : NameEscapes.unescape(value);
    }

    public PropertyBuffer putIfAbsent(String name, String value) {
        return lastPairOf(name) < 0 ? put(name, value) : this;
    }

    /** Adds the POP receipt handle to a message that goes to a consumer, never to the log. No change may follow. */
    public void appendPopHandle(String handle) {
        byte[] pair = encode(PropertyName.POP_CK.text(), handle).getBytes(UTF_8);
        reserve(pair.length);
        System.arraycopy(pair, 0, bytes, length, pair.length);
        length += pair.length;
    }

    /** The {@link String#hashCode} of the text in [from, to), continuing from the hash of a prefix. */
    public int hash(int prefixHash, int from, int to) {
        int hash = prefixHash;
        long highBits = 0;
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) { // combines the bytes in twos, then in fours
            long word = ByteSearch.wordAt(bytes, at);
            highBits |= word;
            long twos = 31 * (word & EVEN_BYTES) + ((word >>> Byte.SIZE) & EVEN_BYTES);
            long fours = 31 * 31 * (twos & EVEN_SHORTS) + ((twos >>> Short.SIZE) & EVEN_SHORTS);
            hash = hash * POWER_8 + ((int) fours * POWER_4 + (int) (fours >>> Integer.SIZE));
        }
        for (; at < to; at++) {
            highBits |= bytes[at];
            hash = 31 * hash + bytes[at];
        }
        return (highBits & ByteSearch.HIGH_BITS) == 0
                ? hash
                : text(from, to).chars().reduce(prefixHash, (sum, c) -> 31 * sum + c);
    }

    /** The hash of the tag as queue entries hold it; 0 without a tag. */
    public long tagHash() {
        return has(PropertyName.TAGS) ? hash(0, valueFrom(PropertyName.TAGS), valueTo(PropertyName.TAGS)) : 0;
    }

    public Map<String, String> toMap() {
        Map<String, String> properties = new LinkedHashMap<>();
        for (int pair = 0; pair < length; ) {
            int pairEnd = ByteSearch.indexOf(bytes, pair, length, VALUE_END);
            int nameEnd = ByteSearch.indexOf(bytes, pair, pairEnd, NAME_END);
            properties.put(text(pair, nameEnd), text(nameEnd + 1, pairEnd));
            pair = pairEnd + 1;
        }
        return properties;
    }

    /** All pairs, as {@link #encode} gives them. */
    public String text() {
        return text(0, length);
    }

    private String text(int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }

    /** The backing array, valid up to {@link #length} until the next change. */
    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }
}
