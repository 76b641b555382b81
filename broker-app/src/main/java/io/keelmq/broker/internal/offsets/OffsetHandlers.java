package io.keelmq.broker.internal.offsets;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.groups.Member;
import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.groups.SharedQueues;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.OffsetAtTimeRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.QueryOffsetRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.StoreTimeResponse;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where queues start and end, and how far groups have got. Like RocketMQ it takes an unknown queue for an empty one. */
public final class OffsetHandlers {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetHandlers.class);

    private final MessageReader reader;
    private final SharedQueues queues;
    private final Members members;
    private final Topics topics;
    private final Groups groups;
    private final Resets resets;

    public OffsetHandlers(
            MessageReader reader, SharedQueues queues, Members members, Topics topics, Groups groups, Resets resets) {
        this.resets = resets;
        this.reader = reader;
        this.queues = queues;
        this.members = members;
        this.topics = topics;
        this.groups = groups;
    }

    public void committed(Request request) {
        QueryOffsetRequest query = QueryOffsetRequest.decode(request.frame());
        resets.onQuery(new OffsetKey(query.group(), query.topic(), query.queueId()), request.connection());
        try {
            request.answer(committed(query, request));
        } catch (RuntimeException e) { // RocketMQ 4 takes any error for "no offset" and skips the backlog
            LOG.error("A committed offset could not be read; closing the connection from {}", request.connection(), e);
            request.connection().closeWhenAnswered();
        }
    }

    private Frame committed(QueryOffsetRequest query, Request request) {
        OffsetKey key = new OffsetKey(query.group(), query.topic(), query.queueId());
        OptionalLong offset = queues.committed(key, request.connection());
        if (offset.isPresent() || (query.zeroIfNotFound() && startsAtZero(query, request))) {
            TopicConfig topic = topics.find(query.topic());
            if (topic != null && query.queueId() >= 0 && query.queueId() < topic.readQueues()) {
                queues.onStart(key, request.connection(), offset.orElse(0));
            }
            return new OffsetResponse(offset.orElse(0)).encode();
        }
        return Frame.response(ResponseCode.NOT_FOUND).remark("the group has committed no offset for this queue");
    }

    /** RocketMQ's rule: a new group reads a young queue from its beginning. Here not if it has asked to start at a time. */
    private boolean startsAtZero(QueryOffsetRequest query, Request request) {
        if (query.topic().startsWith(Names.RETRY_PREFIX)) {
            return true; // a client that starts at a time would go to the end, and skip the retries
        }
        return reader.startIsRecent(query.topic(), query.queueId()) && !startsAtTime(query.group(), request);
    }

    private boolean startsAtTime(String group, Request request) {
        if (ClientVersion.of(request.frame()).language().equals("CPP")) {
            return false; // that client has no time to search for, and would never read the queue
        }
        Member asking = members.find(group, request.connection());
        // A client that uses the VIP port asks over another connection than that of its heartbeats.
        Collection<Member> candidates =
                asking != null ? List.of(asking) : members.of(group).values();
        return !candidates.isEmpty()
                && candidates.stream().map(Member::startsFrom).allMatch(Heartbeat.ConsumerData.FROM_TIMESTAMP::equals);
    }

    public void commit(Request request) {
        CommitOffsetRequest commit = CommitOffsetRequest.decode(request.frame());
        groups.requireExisting(commit.group());
        TopicConfig topic = topics.require(commit.topic());
        topics.requireQueue(topic, commit.queueId());
        if (commit.offset() < 0) {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, "commitOffset cannot be negative");
        }
        groups.requireRoomForOffset(commit.group(), topic.name(), commit.queueId());
        OffsetKey key = new OffsetKey(commit.group(), topic.name(), commit.queueId());
        if (!resets.admitsCommit(key, request.connection(), request.frame().isOneWay())) {
            request.answer(Frame.success());
        } else if (request.frame().isOneWay()) {
            queues.commit(key, request.connection(), commit.offset());
        } else {
            request.answerWhen(
                    queues.commitDurably(key, request.connection(), commit.offset()),
                    Weight.LIGHT,
                    done -> Frame.success());
        }
    }

    public void min(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.answer(answer(reader.minOffset(queue.topic(), queue.queueId())));
    }

    public void max(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.answerWhen(
                reader.dispatchedMaxOffset(queue.topic(), queue.queueId()), Weight.LIGHT, OffsetHandlers::answer);
    }

    public void atTime(Request request) {
        OffsetAtTimeRequest search = OffsetAtTimeRequest.decode(request.frame());
        request.answerWhen(
                reader.offsetAt(search.topic(), search.queueId(), search.epochMillis(), search.upper()),
                Weight.LIGHT,
                OffsetHandlers::answer);
    }

    public void earliestStoreTime(Request request) {
        QueueRequest queue = QueueRequest.decode(request.frame());
        request.answerWhen(
                reader.earliestStoreTime(queue.topic(), queue.queueId()),
                Weight.LIGHT,
                time -> new StoreTimeResponse(time).encode());
    }

    private static Frame answer(long offset) {
        return new OffsetResponse(offset).encode();
    }
}
