package io.keelmq.protocol.internal.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSON;
import java.util.Map;
import java.util.StringJoiner;

/** A map whose keys are queues. RocketMQ writes such keys as bare objects, which is not JSON, and reads no other form. */
public final class QueueTable {
    private QueueTable() {}

    /** A body of the table under the name {@code offsetTable}, and the further fields. */
    public static byte[] encode(Map<MessageQueue, ?> table, Map<String, Object> further) {
        StringJoiner rows = new StringJoiner(",", "{\"offsetTable\":{", "}");
        table.forEach((queue, value) -> rows.add(queue.toJson().toJSONString() + ":" + JSON.toJSONString(value)));
        String rest = further.isEmpty() ? "}" : "," + JSON.toJSONString(further).substring(1);
        return (rows + rest).getBytes(UTF_8);
    }
}
