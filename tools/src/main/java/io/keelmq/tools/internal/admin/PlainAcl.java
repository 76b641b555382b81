package io.keelmq.tools.internal.admin;

import io.keelmq.common.internal.users.NamePatterns;
import io.keelmq.common.internal.users.Role;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.message.internal.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Converts the accounts in RocketMQ's {@code plain_acl.yml} to KeelMQ users, with warnings for settings that have no
 * equivalent.
 */
record PlainAcl(List<User> users, List<String> warnings) {
    private static final String TRACE_TOPIC = "RMQ_SYS_TRACE_TOPIC";
    private static final String PUBLISH = "PUB";
    private static final String SUBSCRIBE = "SUB";

    static PlainAcl read(Path file) throws IOException {
        YamlNode root = YamlNode.read(file);
        Map<String, YamlNode> members = root.members("accounts", "globalWhiteRemoteAddresses", "dataVersion");
        List<String> warnings = new ArrayList<>();
        if (hasAddresses(members, "globalWhiteRemoteAddresses")) {
            warnings.add("globalWhiteRemoteAddresses is left out: clients at those addresses need a user too");
        }
        Map<String, User> users = new LinkedHashMap<>();
        for (YamlNode account : itemsOf(members, "accounts")) {
            User user = userOf(account, warnings);
            if (users.put(user.name(), user) != null) {
                throw account.error("the account " + user.name() + " is listed twice");
            }
        }
        if (users.isEmpty()) {
            throw root.error("there are no accounts");
        }
        return new PlainAcl(List.copyOf(users.values()), warnings);
    }

    /** Accepts one address or a list of addresses. */
    private static boolean hasAddresses(Map<String, YamlNode> members, String name) {
        YamlNode addresses = members.get(name);
        return addresses != null && !addresses.isEmpty();
    }

    private static List<YamlNode> itemsOf(Map<String, YamlNode> members, String name) {
        return Optional.ofNullable(members.get(name)).map(YamlNode::items).orElse(List.of());
    }

    private static String textOf(Map<String, YamlNode> members, String name) {
        return Optional.ofNullable(members.get(name)).map(YamlNode::text).orElse("");
    }

    private static User userOf(YamlNode account, List<String> warnings) {
        Map<String, YamlNode> members = account.members(
                "accessKey",
                "secretKey",
                "whiteRemoteAddress",
                "admin",
                "defaultTopicPerm",
                "defaultGroupPerm",
                "topicPerms",
                "groupPerms");
        String admin = textOf(members, "admin");
        if (!admin.matches("(?i)|true|false|yes|no|on|off")) {
            throw account.error("admin is true or false");
        }
        User user;
        try {
            user = new User(
                    textOf(members, "accessKey"),
                    textOf(members, "secretKey"),
                    new UserRules(
                            admin.matches("(?i)true|yes|on") ? Role.ADMIN : Role.CLIENT,
                            patternsOf(members, "defaultTopicPerm", "topicPerms", PUBLISH),
                            patternsOf(members, "defaultTopicPerm", "topicPerms", SUBSCRIBE),
                            patternsOf(members, "defaultGroupPerm", "groupPerms", SUBSCRIBE),
                            0));
        } catch (IllegalArgumentException e) {
            throw account.error(String.valueOf(e.getMessage()));
        }
        if (hasAddresses(members, "whiteRemoteAddress")) {
            warnings.add("whiteRemoteAddress of " + user.name()
                    + " is left out: it needs its secret and keeps to its rules at any address");
        }
        if (user.rules().role() == Role.ADMIN
                && !(itemsOf(members, "topicPerms").isEmpty()
                        && itemsOf(members, "groupPerms").isEmpty())) {
            warnings.add(user.name()
                    + " is an admin, who may use every topic and group here, whatever its topicPerms and groupPerms");
        }
        return user;
    }

    /** A missing permission means DENY. If two lines name the same topic or group, the last one counts. */
    private static NamePatterns patternsOf(
            Map<String, YamlNode> members, String defaultKey, String listKey, String action) {
        YamlNode fallback = members.get(defaultKey);
        boolean byDefault = fallback != null && allows(fallback, fallback.text(), action);
        Map<String, Boolean> named = new LinkedHashMap<>();
        for (YamlNode item : itemsOf(members, listKey)) {
            String[] pair = item.text().split("=", 2);
            if (pair.length < 2 || Names.topicProblem(pair[0].strip()).isPresent()) {
                throw item.error("this is not name=PERMISSION with a legal name; RocketMQ knows no patterns here");
            }
            named.put(pair[0].strip(), allows(item, pair[1], action));
        }
        List<String> patterns = new ArrayList<>(byDefault ? List.of("*") : List.of());
        if (byDefault && action.equals(PUBLISH)) {
            named.putIfAbsent(TRACE_TOPIC, true); // otherwise its clients' message traces would be rejected
        }
        named.forEach((name, allowed) -> {
            if (allowed && (!byDefault || Names.isSystemTopic(name))) {
                patterns.add(name);
            } else if (!allowed && byDefault) {
                patterns.add("!" + name);
            }
        });
        return new NamePatterns(List.copyOf(patterns));
    }

    private static boolean allows(YamlNode place, String permission, String action) {
        String plain = permission.replace(" ", "").toUpperCase(Locale.ROOT);
        if (!Set.of("DENY", "PUB", "SUB", "PUB|SUB", "SUB|PUB").contains(plain)) {
            throw place.error("a permission is DENY, PUB, SUB or PUB|SUB");
        }
        return plain.contains(action);
    }
}
