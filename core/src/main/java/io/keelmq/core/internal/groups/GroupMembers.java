package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.SharedLimit;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks which clients are members of which consumer group, and tells them when to rebalance. Thread-safe: changes take
 * the lock, and reads do not.
 */
public final class GroupMembers {
    private static final Logger LOG = LoggerFactory.getLogger(GroupMembers.class);
    private static final long EXPIRY_NANOS = TimeUnit.SECONDS.toNanos(120);
    private static final int MAX_GROUPS_PER_CONNECTION = 4096;

    private final Time time;
    private final Predicate<String> notifies;
    private final Map<String, Map<ClientConnection, GroupMember>> byGroup = new ConcurrentHashMap<>();
    /** By group, oldest first. */
    private final Map<String, List<Subgroup>> subgroups = new ConcurrentHashMap<>();

    private final AtomicLong subgroupDepartures = new AtomicLong();
    private final PopFilters popFilters;
    private final RecentFilters lastReads = new RecentFilters();
    private final Map<ClientConnection, Set<String>> byConnection = new HashMap<>();
    private final PopConnections poppers = new PopConnections();

    private final SharedLimit heap;

    public GroupMembers(Time time, Predicate<String> notifies, SharedLimit heap) {
        this.heap = heap;
        this.time = time;
        this.notifies = notifies;
        popFilters = new PopFilters(time, heap);
    }

    /** Runs on the connection's event loop. Returns true if the group should rebalance. */
    synchronized boolean register(ClientConnection connection, String clientId, Membership membership) {
        String group = membership.group();
        Set<String> groups = byConnection.get(connection);
        if (groups == null) {
            groups = new HashSet<>();
            byConnection.put(connection, groups);
            connection.onClose(() -> disconnect(connection));
        }
        if (groups.size() >= MAX_GROUPS_PER_CONNECTION && !groups.contains(group)) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT, "a connection may join at most " + MAX_GROUPS_PER_CONNECTION + " groups");
        }
        GroupMember member = GroupMember.of(clientId, membership, time.monotonicNanos());
        GroupMember before = find(group, connection);
        heap.add(connection, member.heapBytes() - (before == null ? 0 : before.heapBytes()));
        groups.add(group);
        Map<ClientConnection, GroupMember> members = byGroup.computeIfAbsent(group, name -> new ConcurrentHashMap<>());
        members.put(connection, member);
        boolean changed = before == null
                || !before.clientId().equals(clientId)
                || before.broadcasting() != member.broadcasting()
                || !before.subscribesLike(member);
        if (changed) {
            reportConflicts(group, connection, member, members, membership);
            leaveSubgroup(group, connection);
            joinSubgroup(group, connection, member);
        }
        return changed;
    }

    private static void reportConflicts(
            String group,
            ClientConnection connection,
            GroupMember member,
            Map<ClientConnection, GroupMember> members,
            Membership membership) {
        if (membership.broadcasting()) {
            return; // members in broadcast mode share no queues, so they cannot conflict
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
                        "In the group {}, {} subscribes to {}, but {} to {}. Until they agree, each reads the"
                                + " queues with its own filter, and the group's offsets are those of the slowest.",
                        group,
                        member.clientId(),
                        member.describe(),
                        other.clientId(),
                        other.describe()));
    }

    private void joinSubgroup(String group, ClientConnection connection, GroupMember member) {
        if (member.broadcasting()) {
            return;
        }
        List<Subgroup> all = subgroupsOf(group);
        Subgroup subgroup =
                all.stream().filter(each -> each.fits(member)).findAny().orElseGet(() -> new Subgroup(member));
        subgroup.add(connection, member.clientId());
        if (!all.contains(subgroup)) {
            subgroups.put(
                    group, Stream.concat(all.stream(), Stream.of(subgroup)).toList());
        }
    }

    private void leaveSubgroup(String group, ClientConnection connection) {
        Subgroup subgroup = subgroupAt(group, connection);
        if (subgroup == null) {
            return;
        }
        subgroup.remove(connection);
        if (subgroup.isEmpty()) {
            List<Subgroup> rest =
                    subgroupsOf(group).stream().filter(each -> !each.isEmpty()).toList();
            subgroups.compute(group, (name, old) -> rest.isEmpty() ? null : rest);
            subgroupDepartures.incrementAndGet();
        }
    }

    List<Subgroup> subgroupsOf(String group) {
        return subgroups.getOrDefault(group, List.of());
    }

    @Nullable
    Subgroup subgroupAt(String group, ClientConnection connection) {
        for (Subgroup subgroup : subgroupsOf(group)) {
            if (subgroup.contains(connection)) {
                return subgroup;
            }
        }
        return null;
    }

    /** Grows whenever the last member of a subgroup leaves. */
    long subgroupDepartures() {
        return subgroupDepartures.get();
    }

    /**
     * The sorted ids of the clients that share the queues with the client on this connection. For a non-member, all
     * members.
     */
    public List<String> peersOf(String group, ClientConnection connection) {
        Subgroup subgroup = subgroupAt(group, connection);
        return subgroup == null ? clientIds(group) : subgroup.clientIds();
    }

    /** Whether both clients are members, and subscribe differently. */
    boolean inDifferentSubgroups(String group, String clientId, String otherId) {
        List<Subgroup> all = subgroupsOf(group);
        return all.stream().anyMatch(subgroup -> subgroup.containsClient(clientId))
                && all.stream().anyMatch(subgroup -> subgroup.containsClient(otherId))
                && all.stream()
                        .noneMatch(subgroup -> subgroup.containsClient(clientId) && subgroup.containsClient(otherId));
    }

    public GroupFilterPolicy policyForPops(String group, Subscription subscription) {
        return new PopFilterPolicy(this, popFilters, group, subscription);
    }

    /** The request may come over the client's other connection, the one to the VIP port. */
    synchronized void unregister(ClientConnection connection, String clientId, String group) {
        GroupMember own = find(group, connection);
        if (own != null && own.clientId().equals(clientId)) {
            remove(group, connection);
        } else {
            removeAll(group, member -> member.clientId().equals(clientId));
        }
    }

    private synchronized void disconnect(ClientConnection connection) {
        List.copyOf(byConnection.getOrDefault(connection, Set.of())).forEach(group -> remove(group, connection));
        byConnection.remove(connection);
    }

    /** Removes the members that have sent no heartbeat for too long. */
    public synchronized void expire() {
        long now = time.monotonicNanos();
        byGroup.keySet().forEach(group -> removeAll(group, member -> now - member.seenNanos() >= EXPIRY_NANOS));
    }

    private void removeAll(String group, Predicate<GroupMember> leaves) {
        membersOf(group).forEach((connection, member) -> {
            if (leaves.test(member)) {
                remove(group, connection);
            }
        });
    }

    private void remove(String group, ClientConnection connection) {
        Objects.requireNonNull(byConnection.get(connection)).remove(group);
        byGroup.computeIfPresent(group, (name, members) -> {
            GroupMember gone = members.remove(connection);
            heap.add(connection, gone == null ? 0 : -gone.heapBytes());
            return members.isEmpty() ? null : members;
        });
        leaveSubgroup(group, connection);
        announceChange(group);
    }

    void announceChange(String group) {
        if (notifies.test(group)) {
            membersOf(group).keySet().forEach(connection -> connection.notifyMembersChanged(group));
        }
    }

    public void announceReset(String group) {
        membersOf(group).keySet().forEach(connection -> connection.notifyOffsetsReset(group));
    }

    /** The groups that have members. */
    public Set<String> groups() {
        return Set.copyOf(byGroup.keySet());
    }

    public Map<ClientConnection, GroupMember> of(String group) {
        return Map.copyOf(membersOf(group));
    }

    /** Whether members that share queues subscribe differently. */
    public boolean disagree(String group) {
        return subgroupsOf(group).size() > 1;
    }

    /**
     * Records the filter of a pull or pop. It outlasts the member, so that a trace can tell which messages were
     * filtered out.
     */
    public void noteRead(String group, Subscription subscription) {
        lastReads.note(group, subscription);
    }

    /** Null if the group has not read the topic since the broker's start. */
    public @Nullable Subscription lastReadWith(String group, String topic) {
        return lastReads.find(group, topic);
    }

    public void forgetReads(String group) {
        lastReads.forget(group);
        poppers.forget(group);
    }

    public void notePop(String group, Subscription subscription, ClientConnection connection) {
        popFilters.note(group, subscription, connection);
        poppers.note(group, connection);
    }

    public boolean isPopping(String group) {
        return !poppers.of(group).isEmpty();
    }

    /** The connections that pop for the group without having sent a heartbeat. */
    public List<ClientConnection> popping(String group) {
        return poppers.of(group).stream()
                .filter(connection -> find(group, connection) == null)
                .toList();
    }

    /** Counts the members, and the clients that pop without a heartbeat. */
    public int countRunning(String group) {
        return clientIds(group).size() + popping(group).size();
    }

    public @Nullable GroupMember find(String group, ClientConnection connection) {
        return membersOf(group).get(connection);
    }

    /** A duplicate id is listed once. Otherwise the queues assigned to its second position would be read by nobody. */
    public List<String> clientIds(String group) {
        return membersOf(group).values().stream()
                .map(GroupMember::clientId)
                .distinct()
                .sorted()
                .toList();
    }

    private Map<ClientConnection, GroupMember> membersOf(String group) {
        return byGroup.getOrDefault(group, Map.of());
    }
}
