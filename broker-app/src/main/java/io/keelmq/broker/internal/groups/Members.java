package io.keelmq.broker.internal.groups;

import io.keelmq.broker.internal.network.Allowance;
import io.keelmq.broker.internal.network.Connection;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.Subscription;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who is in which consumer group. Any thread: changes take the lock, reads do not. */
public final class Members {
    private static final Logger LOG = LoggerFactory.getLogger(Members.class);
    private static final long EXPIRY_NANOS = TimeUnit.SECONDS.toNanos(120);
    private static final int MAX_GROUPS_PER_CONNECTION = 4096;
    private static final int MAX_RIVALS = 64;

    private final Time time;
    private final Predicate<String> notifies;
    private final Map<String, Map<Connection, Member>> byGroup = new ConcurrentHashMap<>();
    /** By group and topic, the subscriptions that differ from each other; only where there are several. */
    private final Map<String, Map<String, List<Subscription>>> conflicts = new ConcurrentHashMap<>();

    private final LastReads lastReads = new LastReads();
    private final Map<Connection, Set<String>> byConnection = new HashMap<>();
    private final Poppers poppers = new Poppers();

    private final Allowance heap;

    public Members(Time time, Predicate<String> notifies, Allowance heap) {
        this.heap = heap;
        this.time = time;
        this.notifies = notifies;
    }

    /** On the connection's event loop. True if the group should divide its queues anew. */
    synchronized boolean register(Connection connection, String clientId, Heartbeat.Membership membership) {
        String group = membership.group();
        Set<String> groups = byConnection.get(connection);
        if (groups == null) {
            groups = new HashSet<>();
            byConnection.put(connection, groups);
            connection.onClose(() -> disconnect(connection));
        }
        if (groups.size() >= MAX_GROUPS_PER_CONNECTION && !groups.contains(group)) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER,
                    "a connection may join at most " + MAX_GROUPS_PER_CONNECTION + " groups");
        }
        Member member = Member.of(clientId, membership, time.monotonicNanos());
        Member before = find(group, connection);
        heap.add(connection, member.heapBytes() - (before == null ? 0 : before.heapBytes()));
        groups.add(group);
        Map<Connection, Member> members = byGroup.computeIfAbsent(group, name -> new ConcurrentHashMap<>());
        members.put(connection, member);
        if (before == null || !before.subscribesLike(member)) {
            reportConflicts(group, connection, member, members, membership);
            findConflicts(group);
        }
        return before == null
                || !before.clientId().equals(clientId)
                || !before.subscriptions()
                        .keySet()
                        .equals(member.subscriptions().keySet());
    }

    private static void reportConflicts(
            String group,
            Connection connection,
            Member member,
            Map<Connection, Member> members,
            Heartbeat.Membership membership) {
        if (membership.broadcasting()) {
            return; // its members share no queues
        }
        members.entrySet().stream()
                .filter(other -> other.getKey() != connection
                        && other.getValue().clientId().equals(member.clientId()))
                .findAny()
                .ifPresent(other -> LOG.warn(
                        "In the group {}, the connections from {} and {} both use the client id {}. Unless one"
                                + " replaces the other, both consume the same queues: give each its own instance name.",
                        group,
                        other.getKey(),
                        connection,
                        member.clientId()));
        members.values().stream()
                .filter(other -> !other.subscribesLike(member))
                .findAny()
                .ifPresent(other -> LOG.warn(
                        "In the group {}, {} subscribes to {}, but {} to {}. Until they agree, a message that only the"
                                + " other wants goes to the group's dead letters, and a topic that only one wants"
                                + " waits in the other's queues.",
                        group,
                        member.clientId(),
                        member.describe(),
                        other.clientId(),
                        other.describe()));
    }

    private void findConflicts(String group) {
        Map<String, List<Subscription>> byTopic = new HashMap<>();
        membersOf(group).values().stream()
                .filter(member -> !member.broadcasting())
                .flatMap(member -> member.subscriptions().values().stream())
                .forEach(subscription -> {
                    List<Subscription> distinct =
                            byTopic.computeIfAbsent(subscription.topic(), topic -> new ArrayList<>());
                    if (distinct.size() < MAX_RIVALS && distinct.stream().noneMatch(subscription::wantsTheSameAs)) {
                        distinct.add(subscription);
                    }
                });
        byTopic.values().removeIf(distinct -> distinct.size() < 2);
        conflicts.compute(group, (name, old) -> byTopic.isEmpty() ? null : byTopic);
    }

    /** What other members want of the topic in place of this. None unless a member's heartbeat has this subscription. */
    public List<Subscription> rivalsOf(String group, Subscription subscription) {
        List<Subscription> all = conflicts.getOrDefault(group, Map.of()).get(subscription.topic());
        return all == null || all.stream().noneMatch(subscription::wantsTheSameAs)
                ? List.of()
                : all.stream()
                        .filter(other -> !other.wantsTheSameAs(subscription))
                        .toList();
    }

    /** The request may come over the client's other connection, the one to the VIP port. */
    synchronized void unregister(Connection connection, String clientId, String group) {
        Member own = find(group, connection);
        if (own != null && own.clientId().equals(clientId)) {
            remove(group, connection);
        } else {
            removeAll(group, member -> member.clientId().equals(clientId));
        }
    }

    private synchronized void disconnect(Connection connection) {
        List.copyOf(byConnection.getOrDefault(connection, Set.of())).forEach(group -> remove(group, connection));
        byConnection.remove(connection);
    }

    /** Removes those who have sent no heartbeat for too long. */
    public synchronized void expire() {
        long now = time.monotonicNanos();
        byGroup.keySet().forEach(group -> removeAll(group, member -> now - member.seenNanos() >= EXPIRY_NANOS));
    }

    private void removeAll(String group, Predicate<Member> leaves) {
        membersOf(group).forEach((connection, member) -> {
            if (leaves.test(member)) {
                remove(group, connection);
            }
        });
    }

    private void remove(String group, Connection connection) {
        Objects.requireNonNull(byConnection.get(connection)).remove(group);
        byGroup.computeIfPresent(group, (name, members) -> {
            Member gone = members.remove(connection);
            heap.add(connection, gone == null ? 0 : -gone.heapBytes());
            return members.isEmpty() ? null : members;
        });
        if (conflicts.containsKey(group)) {
            findConflicts(group);
        }
        announceChange(group);
    }

    void announceChange(String group) {
        if (notifies.test(group)) {
            membersOf(group)
                    .keySet()
                    .forEach(connection ->
                            connection.push(new ConsumerGroupRequest(group).encode(RequestCode.MEMBERS_CHANGED)));
        }
    }

    /** Our SDK then pulls even where its buffers are full. Other clients see a notice that changes nothing. */
    public void announceReset(String group) {
        membersOf(group).keySet().forEach(connection -> connection.push(new ConsumerGroupRequest(group).encodeReset()));
    }

    /** Those that have members. */
    public Set<String> groups() {
        return Set.copyOf(byGroup.keySet());
    }

    public Map<Connection, Member> of(String group) {
        return Map.copyOf(membersOf(group));
    }

    /** Whether members that share queues subscribe differently. */
    public boolean disagree(String group) {
        List<Member> sharing = membersOf(group).values().stream()
                .filter(member -> !member.broadcasting())
                .toList();
        return sharing.stream().anyMatch(member -> !member.subscribesLike(sharing.get(0)));
    }

    /** For a pull or pop of a group and topic that exist. It outlasts the member, so that a trace can tell what it dropped. */
    public void noteRead(String group, Subscription subscription) {
        lastReads.note(group, subscription);
    }

    /** Null if the group has not read the topic in this run. */
    public @Nullable Subscription lastReadWith(String group, String topic) {
        return lastReads.find(group, topic);
    }

    public void forgetReads(String group) {
        lastReads.forget(group);
        poppers.forget(group);
    }

    public void notePop(String group, Connection connection) {
        poppers.note(group, connection);
    }

    public boolean isPopping(String group) {
        return !poppers.of(group).isEmpty();
    }

    /** Those that pop and have sent no heartbeat. */
    public List<Connection> popping(String group) {
        return poppers.of(group).stream()
                .filter(connection -> find(group, connection) == null)
                .toList();
    }

    /** Members, and those that pop. */
    public int countRunning(String group) {
        return clientIds(group).size() + popping(group).size();
    }

    public @Nullable Member find(String group, Connection connection) {
        return membersOf(group).get(connection);
    }

    /** An id counts once, or the queues of its second place would go to nobody. */
    public List<String> clientIds(String group) {
        return membersOf(group).values().stream()
                .map(Member::clientId)
                .distinct()
                .sorted()
                .toList();
    }

    private Map<Connection, Member> membersOf(String group) {
        return byGroup.getOrDefault(group, Map.of());
    }
}
