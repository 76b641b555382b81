package io.keelmq.store.internal.offline;

import io.keelmq.message.internal.BinaryFields;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordView;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Collects the CommitLog's uses of features that RocketMQ lacks, for the hand-back to report. */
final class ExtensionUse {
    private final Set<String> topics = new HashSet<>();
    private long binaryMessages;

    void add(RecordView message) {
        topics.add(message.topic());
        if (BinaryFields.areUsedIn(message.properties())) {
            binaryMessages++;
        }
    }

    /** Returns the topics, deleted ones included, that have records in the log and a name that RocketMQ does not allow. */
    List<String> topicsWithExtendedNames() {
        return topics.stream()
                .filter(topic -> Names.topicProblem(topic).isPresent())
                .sorted()
                .toList();
    }

    /** Returns how many records have a binary key, binary headers or a null body. */
    long binaryMessages() {
        return binaryMessages;
    }
}
