package io.keelmq.core.internal.security;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.Principal;
import java.util.Map;
import java.util.function.IntSupplier;

/** Checks one request's operations against the rules of the user who sent it, and audits each refusal. */
record AuthenticatedUser(Account account, AccessRules rules, int defaultSendRate, AuditLog audit, RequestOrigin origin)
        implements Principal {
    @Override
    public String user() {
        return account.user().name();
    }

    @Override
    public boolean isRestricted() {
        return true;
    }

    @Override
    public boolean mayPublish(String topic) {
        return rules.mayPublish(topic);
    }

    @Override
    public void requirePublish(String topic) {
        require(rules.mayPublish(topic), "publish to the topic", topic);
    }

    @Override
    public void requireRead(String topic) {
        require(rules.mayRead(topic), "subscribe to the topic", topic);
    }

    @Override
    public void requireReadOfFoundMessage(String topic) {
        if (!rules.mayRead(topic)) {
            audit.refused(user(), origin, "may not subscribe to the topic " + topic);
            throw new BrokerException(
                    Status.NOT_AUTHORIZED, "the user " + user() + " may not subscribe to the topic of this message");
        }
    }

    @Override
    public void requireDescribeTopic(String topic) {
        require(
                rules.hasRole(Role.MONITOR) || rules.mayPublish(topic) || rules.mayRead(topic),
                "publish or subscribe to the topic",
                topic);
    }

    @Override
    public void requireGroup(String group) {
        require(rules.mayJoin(group), "use the group", group);
    }

    @Override
    public void requireDescribeGroup(String group) {
        require(rules.hasRole(Role.MONITOR) || rules.mayJoin(group), "use the group", group);
    }

    @Override
    public void requireRole(Role role) {
        require(rules.hasRole(role), "do this without the role", role.toString());
    }

    @Override
    public void requireAdminAndAudit(Map<String, String> details) {
        requireRole(Role.ADMIN);
        audit.change(user(), origin, details);
    }

    @Override
    public void requireSendRate(IntSupplier messages) {
        int own = account.rules().sendRate();
        int rate = own > 0 ? own : defaultSendRate;
        if (rate > 0 && !account.sends().take(messages.getAsInt(), rate)) {
            throw refuse(
                    Status.BUSY,
                    "may send %d messages a second (%s), and has used up the next %d ms"
                            .formatted(
                                    rate,
                                    own > 0 ? "sendRate" : "maxSendRatePerUser",
                                    account.sends().millisUntilNext(rate)));
        }
    }

    private void require(boolean allowed, String action, String name) {
        if (!allowed) {
            throw refuse(
                    Status.NOT_AUTHORIZED,
                    "may not " + action + " "
                            + (NameRule.isPrintable(name) ? name : "with this name, which is not a legal one"));
        }
    }

    private BrokerException refuse(Status status, String cause) {
        audit.refused(user(), origin, cause);
        return new BrokerException(status, "the user " + user() + " " + cause);
    }
}
