package io.keelmq.core.internal.topics;

import java.util.Map;

/**
 * Describes a topic that an administrator wants to create or change.
 *
 * @param perm 4 for reading, plus 2 for writing
 * @param attributeChanges {@code +key=value} or {@code -key}, joined by commas; empty changes nothing
 */
public record TopicSpec(
        String name,
        int readQueues,
        int writeQueues,
        int perm,
        String filterType,
        int sysFlag,
        boolean ordered,
        String attributeChanges) {
    Map<String, String> auditDetails() {
        return Map.of(
                "topic", name,
                "readQueueNums", Integer.toString(readQueues),
                "writeQueueNums", Integer.toString(writeQueues),
                "perm", Integer.toString(perm),
                "order", Boolean.toString(ordered),
                "attributes", attributeChanges);
    }
}
