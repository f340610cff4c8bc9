package adapters

// SelfMade is otherwise reached only by listening beyond loopback.
var SelfMade = selfMade
