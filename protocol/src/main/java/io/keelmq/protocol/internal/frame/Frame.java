package io.keelmq.protocol.internal.frame;

import io.keelmq.protocol.internal.ResponseCode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds one request or response of the remoting protocol: code, header fields and body. Setters can be chained. Not
 * thread-safe.
 */
public final class Frame implements Fields {
    private static final byte[] NO_BODY = {};

    private final int code;
    private final Map<String, String> fields = new LinkedHashMap<>();
    private int flag;
    private int opaque;
    private @Nullable String remark;
    private byte[] body = NO_BODY;

    Frame(int code, int flag) {
        this.code = code;
        this.flag = flag;
    }

    public static Frame request(int code) {
        return new Frame(code, 0);
    }

    public static Frame response(int code) {
        return new Frame(code, FrameLayout.RESPONSE_FLAG);
    }

    public static Frame success() {
        return response(ResponseCode.SUCCESS);
    }

    /** Marks a request as one-way, so it gets no response, not even an error. */
    public Frame oneWay() {
        flag |= FrameLayout.ONE_WAY_FLAG;
        return this;
    }

    /** Sets the request id, which the response repeats. */
    public Frame opaque(int value) {
        opaque = value;
        return this;
    }

    public int opaque() {
        return opaque;
    }

    public Frame remark(@Nullable String value) {
        remark = value;
        return this;
    }

    public @Nullable String remark() {
        return remark;
    }

    /** Sets a header field, unless the value is null. */
    public Frame field(String name, @Nullable String value) {
        if (value != null) {
            fields.put(name, value);
        }
        return this;
    }

    public Frame field(String name, long value) {
        return field(name, Long.toString(value));
    }

    public Frame field(String name, boolean value) {
        return field(name, Boolean.toString(value));
    }

    /** The array is not copied. */
    public Frame body(byte[] value) {
        body = value;
        return this;
    }

    public byte[] body() {
        return body;
    }

    public int code() {
        return code;
    }

    int flag() {
        return flag;
    }

    public boolean isResponse() {
        return (flag & FrameLayout.RESPONSE_FLAG) != 0;
    }

    public boolean isOneWay() {
        return (flag & FrameLayout.ONE_WAY_FLAG) != 0;
    }

    /**
     * Describes an error response as "could not ACTION: remark (code N)". Only the remark's first line is used, because
     * RocketMQ adds a link or a stack trace.
     */
    public String describeError(String action) {
        String reason = remark == null
                ? "refused"
                : remark.lines().findFirst().orElse("refused").strip();
        return "could not " + action + ": " + reason + " (code " + code + ")";
    }

    public Map<String, String> fields() {
        return Collections.unmodifiableMap(fields);
    }

    @Override
    public @Nullable String find(String name) {
        return fields.get(name);
    }

    @Override
    public String toString() {
        return "%s %d, opaque %d%s"
                .formatted(isResponse() ? "response" : "request", code, opaque, remark == null ? "" : ": " + remark);
    }
}
