package io.keelmq.core.internal.security;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the accounts of all users, authenticates against them, and replaces them when the users file changes.
 * Thread-safe.
 */
final class Accounts {
    private final AuditLog audit;
    private final int defaultSendRate;
    private final Time time;

    /** Checked in place of an unknown user, so that the time of a refusal does not reveal which names exist. */
    private final Account nobody;

    private volatile Map<String, Account> byName = Map.of();
    private boolean loaded;

    Accounts(AuditLog audit, int defaultSendRate, Time time) {
        this.audit = audit;
        this.defaultSendRate = defaultSendRate;
        this.time = time;
        nobody = new Account(new User("nobody", UUID.randomUUID().toString(), UserRules.NONE), time);
    }

    synchronized void replace(List<User> users) {
        Map<String, Account> old = new HashMap<>(byName);
        Map<String, Account> fresh = new HashMap<>();
        List<Account> retiring = new ArrayList<>();
        for (User user : users) {
            Account before = old.remove(user.name());
            boolean sameSecret = before != null && before.hasSecret(user.secret());
            if (loaded && (before == null || !before.user().equals(user))) {
                audit.userChanged(before == null ? "user-added" : sameSecret ? "user-changed" : "secret-changed", user);
            }
            if (before != null && sameSecret && user.rules().cover(before.rules())) {
                before.widen(user);
                fresh.put(user.name(), before);
            } else {
                Optional.ofNullable(before).ifPresent(retiring::add);
                fresh.put(user.name(), new Account(user, time));
            }
        }
        old.values().forEach(gone -> audit.userChanged("user-removed", gone.user()));
        retiring.addAll(old.values());
        byName = fresh;
        loaded = true;
        retiring.forEach(Account::retire);
    }

    /** {@code proves} tells whether the request shows that it has the account's secret. Throws {@link BrokerException}. */
    AuthenticatedUser authenticate(@Nullable String name, Predicate<Account> proves, RequestOrigin origin) {
        if (name == null) {
            audit.refusedSignIn(null, origin, "no credentials");
            throw new BrokerException(
                    Status.NOT_AUTHENTICATED,
                    "this broker needs a user (access key) and its secret, and the request has none");
        }
        Account account = byName.get(name);
        if (!proves.test(account == null ? nobody : account) || account == null) {
            audit.refusedSignIn(
                    account == null ? null : name, origin, account == null ? "unknown user" : "wrong secret");
            throw new BrokerException(
                    Status.NOT_AUTHENTICATED, "the user (access key) is unknown, or its secret is wrong");
        }
        return new AuthenticatedUser(account, new AccessRules(account), defaultSendRate, audit, origin);
    }
}
