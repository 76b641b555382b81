package io.keelmq.core.internal.groups;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.read.GroupFilterPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stops a pop in front of a message that its own filter rejects and another member's filter accepts, so that the other
 * member gets it. Two policies are equal if their filters are, so that their pops can share a wait queue.
 */
record PopFilterPolicy(GroupMembers members, PopFilters filters, String group, Subscription own)
        implements GroupFilterPolicy {
    @Override
    public @Nullable Function<RecordView, Verdict> currentRule() {
        List<Predicate<RecordView>> others = new ArrayList<>(filters.others(group, own));
        List<Subgroup> subgroups = members.subgroupsOf(group);
        if (subgroups.size() > 1) { // a member counts from its heartbeat on, before its first pop
            subgroups.stream()
                    .filter(subgroup -> !subgroup.has(own))
                    .forEach(subgroup -> others.add(message -> subgroup.wants(own.topic(), message)));
        }
        if (others.isEmpty()) {
            return null;
        }
        Predicate<RecordView> wanted = filters.matcherOf(group, own);
        return message -> wanted.test(message) || others.stream().noneMatch(other -> other.test(message))
                ? Verdict.ALLOW
                : Verdict.WAIT;
    }
}
