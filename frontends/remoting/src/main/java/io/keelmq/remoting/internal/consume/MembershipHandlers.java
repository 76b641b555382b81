package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.groups.AssignmentService;
import io.keelmq.core.internal.groups.ClientInfo;
import io.keelmq.core.internal.groups.Membership;
import io.keelmq.core.internal.groups.MembershipService;
import io.keelmq.core.internal.groups.QueueLockSpec;
import io.keelmq.core.internal.groups.QueueName;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.AssignmentRequest;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.LockedQueues;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.body.RequestModeRequest;
import io.keelmq.protocol.internal.frame.ClientVersion;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.List;

/** Serves heartbeats, and the requests that list a group's members, lock its queues and assign them. */
public record MembershipHandlers(MembershipService membership, AssignmentService assignments) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.HEARTBEAT, this::heartbeat)
                .add(RequestCode.UNREGISTER, this::unregister)
                .add(RequestCode.GROUP_MEMBERS, this::members)
                .add(RequestCode.LOCK_QUEUES, this::lock)
                .add(RequestCode.UNLOCK_QUEUES, this::unlock)
                .add(RequestCode.SET_REQUEST_MODE, this::setMode)
                .add(RequestCode.ASSIGNMENT, this::assign);
    }

    private void heartbeat(Request request) {
        Heartbeat heartbeat = Heartbeat.decode(request.jsonBody());
        ClientVersion version = ClientVersion.of(request.frame());
        List<Membership> memberships = heartbeat.consumers().stream()
                .map(consumer -> new Membership(
                        consumer.group(),
                        consumer.push(),
                        consumer.broadcasting(),
                        consumer.subscriptions(),
                        consumer.consumeFromWhere().equals(Heartbeat.ConsumerData.FROM_TIMESTAMP),
                        consumer.consumeFromWhere()))
                .toList();
        ClientInfo client = new ClientInfo(heartbeat.clientId(), version.language(), version.version());
        request.respondWhen(
                membership.heartbeat(request.session(), client, heartbeat.producerGroups(), memberships),
                RequestWeight.HEAVY,
                done -> Frame.success());
    }

    private void unregister(Request request) {
        UnregisterRequest leaving = UnregisterRequest.decode(request.frame());
        membership.leave(request.session(), leaving.clientId(), leaving.producerGroup(), leaving.consumerGroup());
        request.respond(Frame.success());
    }

    private void members(Request request) {
        List<String> clientIds = membership.peers(
                request.session(), ConsumerGroupRequest.decode(request.frame()).group());
        request.respond(Frame.success().body(NameList.CLIENT_IDS.encode(clientIds)));
    }

    private void lock(Request request) {
        request.respondWhen(
                membership.lock(request.session(), locksIn(request)),
                RequestWeight.HEAVY,
                held -> Frame.success().body(new LockedQueues(messageQueuesOf(held)).encode()));
    }

    private void unlock(Request request) {
        request.respondWhen(
                membership.unlock(request.principal(), locksIn(request)), RequestWeight.HEAVY, done -> Frame.success());
    }

    private static QueueLockSpec locksIn(Request request) {
        QueueLockRequest locks = QueueLockRequest.decode(request.jsonBody());
        List<QueueName> queues = locks.queues().stream()
                .map(queue -> new QueueName(queue.topic(), queue.brokerName(), queue.queueId()))
                .toList();
        return new QueueLockSpec(locks.group(), locks.clientId(), queues, locks.handOver());
    }

    private static List<MessageQueue> messageQueuesOf(List<QueueName> queues) {
        return queues.stream()
                .map(queue -> new MessageQueue(queue.topic(), queue.broker(), queue.queueId()))
                .toList();
    }

    private void setMode(Request request) {
        RequestModeRequest mode = RequestModeRequest.decode(request.jsonBody());
        request.respondAfterChange(assignments.setMode(
                request.session(), mode.group(), mode.topic(), mode.pop(), mode.popShareQueueNum()));
    }

    private void assign(Request request) {
        AssignmentRequest ask = AssignmentRequest.decode(request.jsonBody());
        AssignmentService.AssignmentSpec spec = new AssignmentService.AssignmentSpec(
                ask.group(), ask.topic(), ask.clientId(), ask.broadcasting(), ask.strategy());
        request.respondWhen(
                assignments.assign(request.session(), spec),
                RequestWeight.HEAVY,
                assigned -> Frame.success()
                        .body(assigned.map(share ->
                                        AssignmentRequest.encodeResponse(messageQueuesOf(share.queues()), share.pop()))
                                .orElseGet(AssignmentRequest::encodeUnchangedResponse)));
    }
}
