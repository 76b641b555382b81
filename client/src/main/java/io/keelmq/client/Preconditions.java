package io.keelmq.client;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.Names;
import java.time.Duration;
import java.time.Instant;

/**
 * Validates the arguments of the public API. Each check returns its value or throws {@link IllegalArgumentException}.
 */
final class Preconditions {
    /** Leaves room for the header in a frame of 16 MiB. */
    static final int MAX_BODY_BYTES = 15 << 20;

    /** The sum of a few such durations still fits a long of nanoseconds. */
    private static final Duration MAX_DURATION = Duration.ofDays(50 * 365);

    private static final Instant MAX_TIME = Instant.parse("9999-12-31T23:59:59Z");

    private Preconditions() {}

    static String topic(String name) {
        Names.topicProblem(name).ifPresent(Preconditions::fail);
        return name;
    }

    static String group(String name) {
        Names.groupProblem(name).ifPresent(Preconditions::fail);
        return name;
    }

    static byte[] body(byte[] body) {
        range("a body's bytes", body.length, 1, MAX_BODY_BYTES);
        return body;
    }

    static String text(String what, String text) {
        if (text.isEmpty() || text.indexOf(1) >= 0 || text.indexOf(2) >= 0) {
            fail(what + " cannot be empty, or contain U+0001 or U+0002");
        }
        return text;
    }

    static String word(String what, String text) {
        if (text(what, text).indexOf(' ') >= 0) {
            fail(what + " cannot contain a space");
        }
        return text;
    }

    /** Tag expressions are trimmed and split at {@code ||}, so no filter could match the tags that this rejects. */
    static String tag(String tag) {
        if (text("a tag", tag).contains("||") || !tag.trim().equals(tag) || tag.equals(Subscription.ALL)) {
            fail("a tag cannot be *, contain ||, or begin or end with a space");
        }
        return tag;
    }

    static long range(String what, long value, long min, long max) {
        if (value < min || value > max) {
            fail(what + " must be from " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    static Duration positive(String what, Duration value) {
        if (notNegative(what, value).toMillis() == 0) {
            fail(what + " must be at least 1 ms");
        }
        return notNegative(what, value);
    }

    /** Also caps the duration at fifty years, so that callers can pass a huge one for "forever". */
    static Duration notNegative(String what, Duration value) {
        if (value.isNegative()) {
            fail(what + " cannot be negative");
        }
        return value.compareTo(MAX_DURATION) > 0 ? MAX_DURATION : value;
    }

    static Instant time(Instant value) {
        if (value.isBefore(Instant.EPOCH) || value.isAfter(MAX_TIME)) {
            fail("a time must be in the years 1970 to 9999");
        }
        return value;
    }

    private static void fail(String problem) {
        throw new IllegalArgumentException(problem);
    }
}
