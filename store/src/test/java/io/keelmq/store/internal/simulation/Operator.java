package io.keelmq.store.internal.simulation;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.StoredSettings;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.state.Change;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Changes topics, groups and offsets, and notes what each answer promises. */
final class Operator {
    private final Run run;
    private final Model model;
    private final Dice dice;
    private final Metadata metadata;
    private final List<Fact> unwrittenCommits = new ArrayList<>();
    private String groupInDeletion;

    Operator(Run run) {
        this.run = run;
        this.model = run.model;
        this.dice = run.dice;
        this.metadata = run.store.metadata();
    }

    /** Creates a topic, or gives it other settings. */
    void putTopic(String name) {
        Topic present = metadata.topic(name);
        TopicModel topic = present == null ? new TopicModel(name, model.lives.size()) : model.lifeOf(present.config());
        if (present == null) {
            model.lives.add(topic);
        }
        int queues = dice.between(present == null ? 1 : present.config().queues(), TopicModel.MAX_QUEUES);
        TopicConfig config = TopicConfig.of(name, queues).withAttributes(attributesFor(topic));
        model.topics.get(name).propose(config);
        topic.isChanging = true;
        if (run.attempt(() -> metadata.putTopic(config))) {
            model.topics.get(name).settle(config);
        }
        topic.isChanging = false;
    }

    private Map<String, String> attributesFor(TopicModel topic) {
        Map<String, String> attributes = new HashMap<>(Map.of(TopicModel.LIFE_ATTRIBUTE, "" + topic.life));
        if (dice.percent(30)) {
            attributes.put(
                    TopicConfig.FLUSH_ATTRIBUTE,
                    dice.pick(List.of(FlushMode.values())).name());
        }
        if (dice.percent(15)) {
            int hours = dice.between(1, 3);
            attributes.put(TopicConfig.RETENTION_ATTRIBUTE, "" + hours);
            topic.retentionMillis = Math.min(topic.retentionMillis, TimeUnit.HOURS.toMillis(hours));
        }
        return attributes;
    }

    void deleteTopic() {
        String name = dice.pick(Model.TOPICS);
        Topic present = metadata.topic(name);
        if (present == null) {
            return;
        }
        TopicModel topic = model.lifeOf(present.config());
        topic.mayBeDeleted = true;
        model.topics.get(name).propose(null);
        if (run.attempt(() -> metadata.deleteTopic(name))) {
            model.topics.get(name).settle(null);
            topic.deletedSince(model.now());
            Model.requireNoTrace(run.store, name);
            if (dice.percent(70)) {
                putTopic(name);
            }
        }
    }

    void purgeTopic() {
        Topic present = metadata.topic(dice.pick(Model.TOPICS));
        if (present == null) {
            return;
        }
        TopicModel topic = model.lifeOf(present.config());
        List<Message> before = topic.messages();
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
        Change.PutSetting present = settings.all().get(Model.LIVE_KEY);
        String value = present != null && dice.percent(35) ? null : "" + dice.below(8);
        model.liveSetting.propose(value);
        if (run.attempt(
                value == null
                        ? () -> settings.remove(present)
                        : () -> settings.put(Map.of(Model.LIVE_KEY, value), Map.of()))) {
            model.liveSetting.settle(value);
        }
    }

    void changeGroup() {
        String name = dice.pick(Model.GROUPS);
        if (dice.percent(35)) {
            deleteGroup(name, dice.percent(50));
            return;
        }
        GroupConfig group = GroupConfig.fromJson(JSONObject.of("groupName", name, "retryMaxTimes", dice.below(100)));
        model.groups.get(name).propose(group);
        if (run.attempt(() -> metadata.putGroup(group))) {
            model.groups.get(name).settle(group);
        }
    }

    private void deleteGroup(String name, boolean withOffsets) {
        List<Setting<?>> settings = new ArrayList<>(List.of(model.groups.get(name)));
        if (withOffsets) {
            model.lives.forEach(topic -> topic.queues.forEach(queue -> settings.add(queue.offsetOf(name))));
        }
        settings.forEach(setting -> setting.propose(null));
        groupInDeletion = name;
        if (run.attempt(() -> metadata.deleteGroup(name, withOffsets))) {
            settings.forEach(setting -> setting.settle(null));
        }
        groupInDeletion = null;
    }

    void commitOffset() {
        Topic topic = run.anyTopic();
        String group = dice.pick(Model.GROUPS);
        if (topic == null || group.equals(groupInDeletion)) { // either order of the two would be right
            return;
        }
        QueueModel queue = run.anyQueueOf(topic);
        long offset = dice.percent(40) ? queue.next : dice.between(0, (int) queue.next + 1);
        Fact commit = queue.offsetOf(group).propose(offset);
        unwrittenCommits.add(commit);
        if (dice.percent(50)) {
            run.store.offsets().commit(group, topic.name(), queue.id, offset);
            return;
        }
        boolean sync = topic.isSync();
        run.onAnswer(run.store.offsets().commitDurably(group, topic.name(), queue.id, offset), (nothing, failure) -> {
            if (failure == null) {
                commit.writtenAt = Math.min(commit.writtenAt, sync ? Fact.LONG_AGO : model.now());
            } else {
                run.faults.excuse(failure);
            }
        });
    }

    /** Makes a call that puts all earlier commits into the log, and returns whether it succeeded. */
    boolean writeCommits(Run.Call call) {
        List<Fact> commits = List.copyOf(unwrittenCommits);
        boolean written = run.attempt(call);
        if (written) {
            long now = model.now();
            commits.forEach(commit -> commit.writtenAt = Math.min(commit.writtenAt, now));
            unwrittenCommits.removeAll(commits);
        }
        return written;
    }
}
