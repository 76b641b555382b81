package io.keelmq.store.internal.recovery;

import com.alibaba.fastjson2.JSON;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.rocketmq.ConfigFiles;
import io.keelmq.store.internal.rocketmq.ConfigKind;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Imports topics, consumer groups and offsets from the JSON files in {@code config/}, when RocketMQ wrote them or the
 * CommitLog has lost state records.
 */
public final class ConfigImporter {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigImporter.class);

    private final ConfigFiles files;
    private final BrokerState state;
    private final RecoveredOffsets recoveredOffsets;
    private final Set<ConfigKind> imported = EnumSet.noneOf(ConfigKind.class);

    private boolean fromVersion5;

    public ConfigImporter(ConfigFiles files, BrokerState state, RecoveredOffsets recoveredOffsets) {
        this.files = files;
        this.state = state;
        this.recoveredOffsets = recoveredOffsets;
    }

    boolean imported(ConfigKind kind) {
        return imported.contains(kind);
    }

    /** Returns whether RocketMQ 5.x wrote the imported list of topics. */
    boolean isFromVersion5() {
        return fromVersion5;
    }

    boolean importedAny() {
        return !imported.isEmpty();
    }

    /**
     * Returns the state changes that this file causes.
     *
     * @param stoppedCleanly whether KeelMQ's last run, if any, stopped cleanly. If not, RocketMQ may never have seen
     *     the newest topics, so an entry that its files lack does not count as deleted.
     */
    List<StateChange> changes(ConfigKind kind, boolean stoppedCleanly, boolean stateInDoubt) throws IOException {
        ConfigFiles.Found found = files.find(kind);
        switch (found.origin()) {
            case EXTERNAL -> {
                imported.add(kind);
                fromVersion5 |= kind == ConfigKind.TOPICS && found.statesAttributes();
                List<StateChange> content = found.content().stream()
                        .filter(this::isUsable)
                        .map(change -> found.statesAttributes() ? change : withKnownAttributes(change))
                        .toList();
                LOG.info("Importing {} entries from {}", content.size(), found.path());
                return stoppedCleanly ? withDeletions(kind, content, found.statesBans()) : content;
            }
            case KEELMQ -> {
                return stateInDoubt
                        ? found.content().stream().filter(this::wasLost).toList()
                        : List.of();
            }
            case DAMAGED ->
                LOG.warn(
                        "{} is damaged or was edited; it is saved as {} and rebuilt from the log. What RocketMQ kept only there is lost.",
                        found.path(),
                        files.saveBackup(found.path()));
            case MISSING -> {
                if (stoppedCleanly && !state.topics().isEmpty()) {
                    LOG.warn("{} is missing; rebuilding it from the log", found.path());
                }
            }
        }
        return List.of();
    }

    /** RocketMQ lists its own host name as a topic, though none of its clients can use a name with dots. */
    private boolean isUsable(StateChange change) {
        if (change instanceof StateChange.PutTopic put) {
            String name = put.topic().name();
            if (Names.topicProblem(name).isPresent() && state.topic(name) == null) {
                LOG.info(
                        "Leaving out the topic {} of topics.json: no client can use that name",
                        JSON.toJSONString(name));
                return false;
            }
        }
        return true;
    }

    /** Keeps a topic's attributes, such as SYNC_FLUSH, which RocketMQ 4.9 drops from the file. */
    private StateChange withKnownAttributes(StateChange change) {
        if (change instanceof StateChange.PutTopic put) {
            Topic known = state.topic(put.topic().name());
            if (known != null) {
                return new StateChange.PutTopic(
                        put.topic().withAttributes(known.config().attributes()));
            }
        }
        return change;
    }

    private List<StateChange> withDeletions(ConfigKind kind, List<StateChange> content, boolean statesBans) {
        Set<StateChange> kept = content.stream().map(ConfigImporter::deletionOf).collect(Collectors.toSet());
        Stream<StateChange> deletions = state.snapshot().stream()
                .filter(kind::holds)
                .filter(change -> statesBans || !(change instanceof StateChange.PutTopicBan))
                .map(ConfigImporter::deletionOf)
                .filter(deletion -> !kept.contains(deletion));
        return Stream.concat(deletions, content.stream()).toList();
    }

    private static StateChange deletionOf(StateChange put) {
        if (put instanceof StateChange.PutTopic topic) {
            return new StateChange.DeleteTopic(topic.topic().name());
        }
        if (put instanceof StateChange.PutTopicBan ban) {
            return new StateChange.PutTopicBan(ban.group(), ban.topic(), false);
        }
        return put instanceof StateChange.PutGroup group
                ? new StateChange.DeleteGroup(group.group().name(), false)
                : new StateChange.DeleteOffset(((StateChange.PutOffset) put).key());
    }

    /** Returns whether the log lacks this entry only because records were lost. */
    private boolean wasLost(StateChange put) {
        if (put instanceof StateChange.PutTopic topic) {
            return state.topic(topic.topic().name()) == null
                    && !recoveredOffsets.sawDeletionOfTopic(topic.topic().name());
        }
        if (put instanceof StateChange.PutGroup group) {
            return state.group(group.group().name()) == null
                    && !recoveredOffsets.sawDeletionOfGroup(group.group().name());
        }
        if (put instanceof StateChange.PutTopicBan ban) { // in doubt keep the ban, since lifting it would widen access
            return !state.bans().isBanned(ban.group(), ban.topic())
                    && !recoveredOffsets.sawDeletionOfGroup(ban.group());
        }
        OffsetKey key = ((StateChange.PutOffset) put).key();
        return !state.offsets().containsKey(key)
                && !recoveredOffsets.sawDeletionOfTopic(key.topic())
                && !recoveredOffsets.sawDeletionOfGroup(key.group());
    }
}
