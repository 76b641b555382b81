package io.keelmq.protocol.internal.body;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import java.util.List;

/**
 * Encodes and decodes one page of a broker's list of open transactions.
 *
 * @param next where the next page starts; -1 after the last page
 */
public record OpenTransactions(List<Transaction> transactions, long next) {
    /** Describes one open transaction. {@code givenUp} means that the broker has stopped checking back. */
    public record Transaction(String id, String topic, String group, long bornTimeMillis, int checks, boolean givenUp) {
        public JSONObject toJson() {
            return JSONObject.of("id", id, "topic", topic, "producerGroup", group)
                    .fluentPut("bornTime", bornTimeMillis)
                    .fluentPut("checks", checks)
                    .fluentPut("givenUp", givenUp);
        }

        private static Transaction fromJson(JSONObject json) {
            return new Transaction(
                    JsonFields.text(json, "id"),
                    JsonFields.text(json, "topic"),
                    JsonFields.text(json, "producerGroup"),
                    JsonFields.int64(json, "bornTime", 0),
                    JsonFields.int32(json, "checks", 0),
                    JsonFields.bool(json, "givenUp"));
        }
    }

    public static Frame request(long from) {
        return Frame.request(RequestCode.OPEN_TRANSACTIONS).field("from", from);
    }

    public static long decodePageStart(Fields request) {
        return Math.max(0, request.int64("from", 0));
    }

    public byte[] encode() {
        return JsonBody.encode(JSONObject.of(
                "transactions", transactions.stream().map(Transaction::toJson).toList(), "next", next));
    }

    public static OpenTransactions decode(byte[] body) {
        return JsonBody.decode(
                body,
                json -> new OpenTransactions(
                        JsonFields.objects(json, "transactions", Transaction::fromJson),
                        JsonFields.int64(json, "next", -1)));
    }
}
