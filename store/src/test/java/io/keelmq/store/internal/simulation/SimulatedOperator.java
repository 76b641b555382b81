package io.keelmq.store.internal.simulation;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.StoredSettings;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.ResetFence;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Simulates an operator who changes topics, groups, settings and offsets, and records each acknowledged change in the
 * model.
 */
final class SimulatedOperator {
    private final BrokerProcess run;
    private final StoreModel model;
    private final SeededRandom random;
    private final MetadataStore metadata;
    private final List<ModelWrite> unwrittenCommits = new ArrayList<>();
    private String groupInChange;

    SimulatedOperator(BrokerProcess run) {
        this.run = run;
        this.model = run.model;
        this.random = run.random;
        this.metadata = run.store.metadata();
    }

    /** Creates a topic, or gives it other settings. */
    void putTopic(String name) {
        Topic present = metadata.topic(name);
        TopicModel topic = present == null
                ? new TopicModel(name, model.incarnations.size())
                : model.incarnationOf(present.config());
        if (present == null) {
            model.incarnations.add(topic);
        }
        int queues = random.between(present == null ? 1 : present.config().queues(), TopicModel.MAX_QUEUES);
        TopicConfig config = TopicConfig.of(name, queues).withAttributes(attributesFor(topic));
        model.topics.get(name).propose(config);
        topic.isChanging = true;
        if (run.attempt(() -> metadata.putTopic(config))) {
            model.topics.get(name).settle(config);
        }
        topic.isChanging = false;
    }

    private Map<String, String> attributesFor(TopicModel topic) {
        Map<String, String> attributes =
                new HashMap<>(Map.of(TopicModel.INCARNATION_ATTRIBUTE, "" + topic.incarnation));
        if (random.percent(30)) {
            attributes.put(
                    TopicConfig.FLUSH_ATTRIBUTE,
                    random.pick(List.of(FlushMode.values())).name());
        }
        if (random.percent(15)) {
            int hours = random.between(1, 3);
            attributes.put(TopicConfig.RETENTION_ATTRIBUTE, "" + hours);
            topic.retentionMillis = Math.min(topic.retentionMillis, TimeUnit.HOURS.toMillis(hours));
        }
        return attributes;
    }

    void deleteTopic() {
        String name = random.pick(StoreModel.TOPICS);
        Topic present = metadata.topic(name);
        if (present == null) {
            return;
        }
        TopicModel topic = model.incarnationOf(present.config());
        topic.mayBeDeleted = true;
        model.topics.get(name).propose(null);
        if (run.attempt(() -> metadata.deleteTopic(name))) {
            model.topics.get(name).settle(null);
            topic.deletedSince(model.now());
            StoreModel.requireNoTrace(run.store, name);
            if (random.percent(70)) {
                putTopic(name);
            }
        }
    }

    void purgeTopic() {
        Topic present = metadata.topic(random.pick(StoreModel.TOPICS));
        if (present == null) {
            return;
        }
        TopicModel topic = model.incarnationOf(present.config());
        List<MessageModel> before = topic.messages();
        model.messages.forEach(message -> message.mayExpire |= message.queue.topic.equals(topic));
        topic.isBeingPurged = true;
        try {
            if (run.attempt(() -> metadata.purgeTopic(topic.name))) {
                long now = model.now();
                before.forEach(message -> message.goneSince(now));
            }
        } finally {
            topic.isBeingPurged = false;
        }
    }

    void changeLiveSetting() {
        StoredSettings settings = run.store.settings();
        StateChange.PutSetting present = settings.all().get(StoreModel.LIVE_KEY);
        String value = present != null && random.percent(35) ? null : "" + random.below(8);
        model.liveSetting.propose(value);
        if (run.attempt(
                value == null
                        ? () -> settings.remove(present)
                        : () -> settings.put(Map.of(StoreModel.LIVE_KEY, value), Map.of()))) {
            model.liveSetting.settle(value);
        }
    }

    void changeNameServiceValue() {
        String value = random.percent(30) ? null : "broker-a:" + random.between(1, 8);
        model.nameServiceValue.propose(value);
        if (run.attempt(() -> metadata.putValue(StoreModel.VALUE_KEY, value == null ? "" : value))) {
            model.nameServiceValue.settle(value);
        }
    }

    void changeGroup() {
        String name = random.pick(StoreModel.GROUPS);
        if (random.percent(35)) {
            deleteGroup(name, random.percent(50));
            return;
        }
        GroupConfig group = GroupConfig.fromJson(JSONObject.of("groupName", name, "retryMaxTimes", random.below(100)));
        model.groups.get(name).propose(group);
        if (run.attempt(() -> metadata.putGroup(group))) {
            model.groups.get(name).settle(group);
        }
    }

    private void deleteGroup(String name, boolean withOffsets) {
        List<PossibleValues<?>> settings = new ArrayList<>(List.of(model.groups.get(name)));
        if (withOffsets) {
            model.incarnations.forEach(topic -> topic.queues.forEach(queue -> settings.add(queue.offsetOf(name))));
        }
        if (withOffsets || metadata.group(name) != null) {
            model.incarnations.forEach(topic -> topic.queues.forEach(queue -> settings.add(queue.resetFenceOf(name))));
        }
        settings.forEach(setting -> setting.propose(null));
        groupInChange = name;
        if (run.attempt(() -> metadata.deleteGroup(name, withOffsets))) {
            settings.forEach(setting -> setting.settle(null));
        }
        groupInChange = null;
    }

    void resetOffset() {
        Topic topic = run.anyTopic();
        if (topic == null) {
            return;
        }
        String group = random.pick(StoreModel.GROUPS);
        QueueModel queue = run.anyQueueOf(topic);
        long offset = random.between(0, (int) queue.next);
        List<ModelWrite> facts = List.of(
                queue.offsetOf(group).propose(offset), queue.resetFenceOf(group).propose(offset));
        Map<OffsetKey, Long> target = Map.of(new OffsetKey(group, topic.name(), queue.id), offset);
        groupInChange = group;
        if (writeCommits(() -> {
            var unused = run.store.offsets().reset(topic, target, true, run.machine.epochMillis());
        })) {
            long now = model.now();
            facts.forEach(fact -> fact.writtenAt = now);
        }
        groupInChange = null;
    }

    void commitOffset() {
        Topic topic = run.anyTopic();
        String group = random.pick(StoreModel.GROUPS);
        if (topic == null || group.equals(groupInChange)) { // either order of the two would be right
            return;
        }
        QueueModel queue = run.anyQueueOf(topic);
        long offset = random.percent(40) ? queue.next : random.between(0, (int) queue.next + 1);
        OffsetKey key = new OffsetKey(group, topic.name(), queue.id);
        ResetFence fence = run.store.offsets().resetFence(key);
        if (fence != null && random.percent(50)) {
            // From a consumer that has not seen the reset, so it must have no effect.
            run.store.offsets().commit(group, topic.name(), queue.id, offset);
            return;
        }
        if (fence != null) {
            unwrittenCommits.add(queue.resetFenceOf(group).propose(null));
            run.store.offsets().releaseFence(key, fence);
        }
        ModelWrite commit = queue.offsetOf(group).propose(offset);
        unwrittenCommits.add(commit);
        if (random.percent(50)) {
            run.store.offsets().commit(group, topic.name(), queue.id, offset);
            return;
        }
        boolean sync = topic.isSync();
        run.onResponse(run.store.offsets().commitDurably(group, topic.name(), queue.id, offset), (nothing, failure) -> {
            if (failure == null) {
                commit.writtenAt = Math.min(commit.writtenAt, sync ? ModelWrite.LONG_AGO : model.now());
            } else {
                run.faults.requireDiskFault(failure);
            }
        });
    }

    /** Makes a call that puts all earlier commits into the log, and returns whether it succeeded. */
    boolean writeCommits(BrokerProcess.Call call) {
        List<ModelWrite> commits = List.copyOf(unwrittenCommits);
        boolean written = run.attempt(call);
        if (written) {
            long now = model.now();
            commits.forEach(commit -> commit.writtenAt = Math.min(commit.writtenAt, now));
            unwrittenCommits.removeAll(commits);
        }
        return written;
    }
}
