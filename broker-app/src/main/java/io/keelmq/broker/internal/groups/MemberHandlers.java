package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.filter.Filters;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Heartbeats, membership and queue locks. */
public final class MemberHandlers {
    private static final int MAX_CLIENT_ID_LENGTH = 512;

    private final Groups groups;
    private final Members members;
    private final QueueLocks locks;
    private final @Nullable LockRecords records;
    private final Producers producers;

    public MemberHandlers(
            Groups groups, Members members, QueueLocks locks, @Nullable LockRecords records, Producers producers) {
        this.records = records;
        this.producers = producers;
        this.groups = groups;
        this.members = members;
        this.locks = locks;
    }

    /** A group that is refused does not keep the client out of its others. */
    public void heartbeat(Request request) {
        Heartbeat heartbeat = Heartbeat.decode(request.jsonBody());
        checkClientId(heartbeat.clientId());
        producers.register(
                request.connection(),
                request.caller(),
                heartbeat.clientId(),
                ClientVersion.of(request.frame()),
                heartbeat.producerGroups());
        List<CompletableFuture<Void>> preparations = new ArrayList<>();
        ProtocolException denial = null;
        for (Heartbeat.ConsumerData membership : heartbeat.consumers()) {
            try {
                request.caller().requireGroup(membership.group());
                membership
                        .subscriptions()
                        .forEach(subscription -> request.caller().requireRead(subscription.topic()));
            } catch (ProtocolException refused) {
                denial = refused;
                continue;
            }
            GroupConfig group;
            try {
                group = groups.use(membership.group());
            } catch (
                    ProtocolException
                            refused) { // an error here would fail the heartbeat for all; the pulls tell the cause
                continue;
            }
            boolean changed = members.register(request.connection(), heartbeat.clientId(), membership);
            CompletableFuture<Void> prepared = groups.prepare(group);
            // The rebalance that the notice starts should find the retry topic's route.
            preparations.add(changed ? prepared.thenRun(() -> members.announceChange(group.name())) : prepared);
            try {
                membership.subscriptions().forEach(Filters::checkSyntax);
            } catch (ProtocolException refused) { // it stays a member, so that its pulls name the mistake too
                denial = refused;
            }
        }
        if (denial != null) {
            preparations.add(CompletableFuture.failedFuture(denial));
        }
        request.answerWhen(
                CompletableFuture.allOf(preparations.toArray(CompletableFuture<?>[]::new)),
                Weight.HEAVY,
                done -> Frame.success());
    }

    public void unregister(Request request) {
        UnregisterRequest leaving = UnregisterRequest.decode(request.frame());
        String producerGroup = leaving.producerGroup();
        if (producerGroup != null) {
            producers.unregister(request.caller(), leaving.clientId(), producerGroup);
        }
        String group = leaving.consumerGroup();
        if (group != null) {
            members.unregister(request.connection(), leaving.clientId(), group);
        }
        request.answer(Frame.success());
    }

    public void list(Request request) {
        String group = ConsumerGroupRequest.decode(request.frame()).group();
        List<String> clientIds = members.peersOf(group, request.connection());
        if (clientIds.isEmpty()) {
            groups.requireUsable(group);
            throw new ProtocolException(ResponseCode.SYSTEM_ERROR, "the group " + group + " has no members");
        }
        request.answer(Frame.success().body(NameList.CLIENT_IDS.encode(clientIds)));
    }

    public void lock(Request request) {
        QueueLockRequest wanted = QueueLockRequest.decode(request.jsonBody());
        checkClientId(wanted.clientId());
        GroupHandlers.checkName(wanted.group());
        List<MessageQueue> held = locks.lock(
                wanted,
                Set.copyOf(members.clientIds(wanted.group())),
                holder -> members.inDifferentSubgroups(wanted.group(), wanted.clientId(), holder));
        answerWhenRecorded(request, wanted, Frame.success().body(new LockedQueues(held).encode()));
    }

    public void unlock(Request request) {
        QueueLockRequest returned = QueueLockRequest.decode(request.jsonBody());
        locks.unlock(returned);
        answerWhenRecorded(request, returned, Frame.success());
    }

    private void answerWhenRecorded(Request request, QueueLockRequest queues, Frame answer) {
        if (records == null) {
            request.answer(answer);
        } else {
            request.answerWhen(records.record(queues), Weight.HEAVY, done -> answer);
        }
    }

    /** Client ids go into the log and onto operators' terminals. */
    private static void checkClientId(String clientId) {
        if (clientId.isEmpty()
                || clientId.length() > MAX_CLIENT_ID_LENGTH
                || clientId.chars().anyMatch(Character::isISOControl)) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "a client id has 1 to " + MAX_CLIENT_ID_LENGTH + " characters, and no control characters");
        }
    }
}
