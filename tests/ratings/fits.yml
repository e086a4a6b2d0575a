ratings: {version: 1, layout: "166b4efc5f11318b"}
