package io.keelmq.broker.internal.settings;

import io.keelmq.message.internal.Names;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Parses, formats and describes the values of one kind of setting, such as sizes or addresses. */
interface ValueType<T> {
    /** Empty unless the text is one of the allowed values. */
    Optional<T> parse(String text);

    /** Completes the sentence "allowed: ...". */
    String allowed();

    /** Text that {@link #parse} reads back. */
    default String show(T value) {
        return String.valueOf(value);
    }

    /** Accepts ASCII digits only, because the meaning of a comma or a point depends on the locale. */
    private static OptionalLong digits(String text) {
        int length = text.length();
        for (int i = 0; i < length; i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return OptionalLong.empty();
            }
        }
        return length == 0 || length > 18 ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
    }

    record WholeNumber(int min, int max) implements ValueType<Integer> {
        @Override
        public Optional<Integer> parse(String text) {
            long value = digits(text).orElse(-1);
            return value >= min && value <= max ? Optional.of((int) value) : Optional.empty();
        }

        @Override
        public String allowed() {
            return "a whole number from " + min + " to " + max;
        }
    }

    /** A number of bytes, optionally with a unit that is a power of 1,024. */
    record Size(long min, long max) implements ValueType<Long> {
        private static final String UNITS = "KMGTP";

        @Override
        public Optional<Long> parse(String text) {
            String number = text.toUpperCase(Locale.ROOT);
            int shift = 0;
            for (int i = 0; i < UNITS.length(); i++) {
                int at = number.indexOf(UNITS.charAt(i));
                if (at > 0 && shift == 0 && List.of("", "B", "IB").contains(number.substring(at + 1))) {
                    number = number.substring(0, at).strip();
                    shift = 10 * (i + 1);
                }
            }
            long count = digits(number).orElse(-1);
            return count >= 0 && count <= max >> shift && count << shift >= min
                    ? Optional.of(count << shift)
                    : Optional.empty();
        }

        @Override
        public String allowed() {
            return "a size from " + show(min) + " to " + show(max);
        }

        @Override
        public String show(Long bytes) {
            int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.length());
            return unit == 0 ? bytes.toString() : (bytes >> (10 * unit)) + UNITS.substring(unit - 1, unit) + "iB";
        }
    }

    /** One of a few words, in any letter case. */
    record Choice<T>(List<T> values) implements ValueType<T> {
        @Override
        public Optional<T> parse(String text) {
            for (T value : values) {
                if (show(value).equalsIgnoreCase(text.replace('-', '_'))) {
                    return Optional.of(value);
                }
            }
            return Optional.empty();
        }

        @Override
        public String allowed() {
            return values.stream().map(this::show).collect(Collectors.joining(", "));
        }
    }

    /** The name of a cluster or broker. It must be a valid topic name, because a topic is named after it. */
    record Name() implements ValueType<String> {
        @Override
        public Optional<String> parse(String text) {
            // RocketMQ names a broker after its host unless told otherwise, so dots occur.
            return Names.topicProblem(text.replace('.', '_')).isEmpty() ? Optional.of(text) : Optional.empty();
        }

        @Override
        public String allowed() {
            return "1 to " + Names.MAX_TOPIC_LENGTH + " of a-z A-Z 0-9 _ - . % |";
        }
    }

    record Hours() implements ValueType<Set<Integer>> {
        @Override
        public Optional<Set<Integer>> parse(String text) {
            Set<Integer> hours = new TreeSet<>();
            for (String part : text.replace(',', ';').replace('；', ';').split(";", -1)) {
                long hour = digits(part.strip()).orElse(-1);
                if (hour >= 0 && hour < 24) {
                    hours.add((int) hour);
                } else if (!part.isBlank()) {
                    return Optional.empty();
                }
            }
            return hours.isEmpty() ? Optional.empty() : Optional.of(Collections.unmodifiableSet(hours));
        }

        @Override
        public String allowed() {
            return "hours from 00 to 23, such as 04 or 04;16";
        }

        @Override
        public String show(Set<Integer> hours) {
            List<String> parts = new ArrayList<>();
            for (int hour : hours) {
                parts.add((hour < 10 ? "0" : "") + hour);
            }
            return String.join(";", parts);
        }
    }

    /**
     * A folder. {@code mayBeSeveral} is for keys in which RocketMQ accepts a comma-separated list, which is rejected
     * here.
     */
    record Folder(boolean mayBeSeveral) implements ValueType<Path> {
        @Override
        public Optional<Path> parse(String text) {
            String path = text.replace('\\', '/');
            if (path.equals("~") || path.startsWith("~/")) {
                path = System.getProperty("user.home") + path.substring(1);
            }
            boolean hasVariable = path.startsWith("$") || path.startsWith("%") || path.contains("${");
            if (path.isEmpty() || hasVariable || (mayBeSeveral && path.contains(","))) {
                return Optional.empty();
            }
            try {
                return Optional.of(Path.of(path).normalize());
            } catch (InvalidPathException e) {
                return Optional.empty();
            }
        }

        @Override
        public String allowed() {
            return (mayBeSeveral ? "one folder, not several with commas," : "a folder") + " without variables";
        }
    }

    record File() implements ValueType<Path> {
        @Override
        public Optional<Path> parse(String text) {
            return new Folder(false).parse(text);
        }

        @Override
        public String allowed() {
            return "a file without variables";
        }
    }

    record Address() implements ValueType<InetAddress> {
        @Override
        public Optional<InetAddress> parse(String text) {
            // The JDK reads "" as loopback, and expands an incomplete IPv4 address to a different one.
            String withoutDots = text.replace(".", "");
            if (text.isEmpty() || (digits(withoutDots).isPresent() && text.length() - withoutDots.length() != 3)) {
                return Optional.empty();
            }
            try {
                return Optional.of(InetAddress.getAllByName(text)[0]);
            } catch (UnknownHostException e) {
                return Optional.empty();
            }
        }

        @Override
        public String allowed() {
            return "an IP address, or a host name that resolves, without a port";
        }

        @Override
        public String show(InetAddress address) {
            return address.getHostAddress();
        }
    }
}
