package io.keelmq.protocol.internal.request;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;

/**
 * Encodes and decodes a lookup of messages by key, id or tag in the IndexFile. The response body holds the stored
 * records.
 */
public record KeyQueryRequest(String topic, Kind kind, String key, long fromMillis, long toMillis, int maxMessages) {
    public enum Kind {
        KEY("K"),
        UNIQUE_KEY("U"),
        TAG("T");

        private final String indexType;

        Kind(String indexType) {
            this.indexType = indexType;
        }
    }

    public static KeyQueryRequest decode(Fields fields) {
        String indexType = fields.text("indexType", "");
        boolean unique = fields.bool("_UNIQUE_KEY_QUERY", false) || indexType.equals(Kind.UNIQUE_KEY.indexType);
        Kind kind = unique ? Kind.UNIQUE_KEY : indexType.equals(Kind.TAG.indexType) ? Kind.TAG : Kind.KEY;
        return new KeyQueryRequest(
                fields.text("topic"),
                kind,
                fields.text("key"),
                fields.int64("beginTimestamp"),
                fields.int64("endTimestamp"),
                fields.int32("maxNum"));
    }

    public Frame encode() {
        return Frame.request(RequestCode.QUERY_BY_KEY)
                .field("topic", topic)
                .field("key", key)
                .field("maxNum", maxMessages)
                .field("beginTimestamp", fromMillis)
                .field("endTimestamp", toMillis)
                .field("_UNIQUE_KEY_QUERY", kind == Kind.UNIQUE_KEY)
                .field("indexType", kind.indexType);
    }
}
