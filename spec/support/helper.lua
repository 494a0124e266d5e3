-- Runs once before all specs, outside busted's insulation of files.
require "spec.support.private_modules"
require "spec.support"
require("tycho.busted").check_leaks()
