package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Encodes offset tables whose keys are queues. RocketMQ writes such keys as bare objects, which is not valid JSON, and
 * reads no other form.
 */
public final class QueueTable {
    private static final String MEMBERS_TABLE = "\"messageQueueTable\":";

    private QueueTable() {}

    /**
     * Merges the offset tables that a group's members have reported. Each table is copied as text, because no JSON
     * parser reads it.
     */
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

    /** Encodes a body with the table as {@code offsetTable}, followed by the additional fields. */
    public static byte[] encode(Map<MessageQueue, ?> table, Map<String, Object> further) {
        StringJoiner rows = new StringJoiner(",", "{\"offsetTable\":{", "}");
        table.forEach((queue, value) -> rows.add(queue.toJson().toJSONString() + ":" + JSON.toJSONString(value)));
        String rest = further.isEmpty() ? "}" : "," + JSON.toJSONString(further).substring(1);
        return (rows + rest).getBytes(UTF_8);
    }
}
