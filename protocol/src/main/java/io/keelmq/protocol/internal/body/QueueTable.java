package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import java.util.Map;
import java.util.StringJoiner;

/** A map whose keys are queues. RocketMQ writes such keys as bare objects, which is not JSON, and reads no other form. */
public final class QueueTable {
    private static final String MEMBERS_TABLE = "\"messageQueueTable\":";

    private QueueTable() {}

    /** Joins what members have answered about their offsets. Each table is passed on as text, as no JSON parser reads it. */
    public static byte[] mergeMemberOffsets(Map<String, byte[]> responses) {
        StringJoiner members = new StringJoiner(",", "{\"messageQueueTable\":{},\"consumerTable\":{", "}}");
        responses.forEach((clientId, body) -> {
            String text = new String(body, UTF_8);
            int from = text.indexOf(MEMBERS_TABLE);
            int to = from;
            for (int depth = 0; from >= 0 && to < text.length(); ) {
                char c = text.charAt(to++);
                depth += c == '{' ? 1 : c == '}' ? -1 : 0;
                if (c == '}' && depth == 0) {
                    members.add(JSON.toJSONString(clientId) + ":" + text.substring(from + MEMBERS_TABLE.length(), to));
                    break;
                }
            }
        });
        return members.toString().getBytes(UTF_8);
    }

    /** A body of the table under the name {@code offsetTable}, and the further fields. */
    public static byte[] encode(Map<MessageQueue, ?> table, Map<String, Object> further) {
        StringJoiner rows = new StringJoiner(",", "{\"offsetTable\":{", "}");
        table.forEach((queue, value) -> rows.add(queue.toJson().toJSONString() + ":" + JSON.toJSONString(value)));
        String rest = further.isEmpty() ? "}" : "," + JSON.toJSONString(further).substring(1);
        return (rows + rest).getBytes(UTF_8);
    }
}
