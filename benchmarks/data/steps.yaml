# Model-labelled: students' turns in public chats, by the chat's place in its data set and the turn's
# number. `right` and `wrong` can be worked out from what comes before, `unseen` is an attempt at a
# problem that the chat does not show, and `talk` is no attempt.
bridge-0: {4: unseen}
bridge-1: {4: unseen}
bridge-2: {4: talk}
bridge-3: {4: wrong}
bridge-4: {4: talk}
bridge-5: {2: talk, 4: talk}
bridge-6: {4: talk}
bridge-7: {2: talk, 4: unseen}
bridge-8: {1: talk, 4: unseen}
bridge-9: {2: talk, 4: wrong}
bridge-10: {4: unseen}
bridge-11: {4: talk}
bridge-12: {2: unseen, 4: talk}
bridge-13: {2: talk, 4: unseen}
bridge-14: {1: talk, 4: wrong}
bridge-15: {1: talk, 4: unseen}
bridge-16: {4: talk}
bridge-17: {4: unseen}
bridge-18: {4: talk}
bridge-19: {4: talk}
bridge-20: {4: unseen}
bridge-21: {1: talk, 4: unseen}
bridge-22: {2: talk, 4: wrong}
bridge-23: {4: wrong}
bridge-24: {2: talk, 4: talk}
bridge-25: {1: talk, 4: talk}
bridge-26: {1: talk, 4: unseen}
bridge-27: {2: talk, 4: unseen}
bridge-28: {2: talk, 4: unseen}
bridge-29: {2: unseen, 4: talk}
bridge-30: {1: unseen, 2: unseen, 4: unseen}
bridge-31: {2: unseen, 4: unseen}
bridge-32: {4: unseen}
bridge-33: {4: unseen}
bridge-34: {4: talk}
bridge-35: {4: unseen}
bridge-36: {4: unseen}
bridge-37: {2: talk, 4: unseen}
bridge-38: {4: talk}
bridge-39: {4: talk}
bridge-40: {1: talk, 2: unseen, 4: unseen}
bridge-41: {4: unseen}
bridge-42: {4: unseen}
bridge-43: {4: wrong}
bridge-44: {4: unseen}
bridge-45: {2: unseen, 4: talk}
bridge-46: {1: talk}
bridge-47: {4: talk}
bridge-48: {2: talk, 4: talk}
bridge-49: {4: talk}
bridge-50: {2: talk, 4: unseen}
bridge-51: {4: unseen}
bridge-52: {4: talk}
bridge-54: {1: unseen, 4: unseen}
bridge-55: {2: talk, 4: talk}
bridge-56: {4: talk}
bridge-57: {4: wrong}
bridge-58: {1: talk, 4: talk}
bridge-59: {4: unseen}
bridge-60: {4: wrong}
bridge-61: {1: talk, 2: unseen, 4: wrong}
bridge-62: {1: talk, 4: talk}
bridge-63: {4: wrong}
bridge-64: {2: talk, 4: wrong}
bridge-65: {4: wrong}
bridge-66: {2: talk, 4: wrong}
bridge-67: {4: unseen}
bridge-68: {4: talk}
bridge-69: {4: talk}
bridge-70: {4: wrong}
bridge-71: {4: wrong}
bridge-72: {4: wrong}
bridge-73: {2: talk, 4: wrong}
bridge-74: {1: unseen, 4: wrong}
bridge-75: {2: talk, 4: wrong}
bridge-76: {1: talk, 4: unseen}
bridge-77: {1: talk, 4: wrong}
bridge-78: {1: talk}
bridge-81: {2: talk, 4: unseen}
bridge-82: {4: unseen}
bridge-84: {1: talk, 4: wrong}
bridge-88: {1: unseen, 4: wrong}
bridge-91: {2: talk, 4: wrong}
bridge-96: {4: wrong}
bridge-97: {2: talk, 4: wrong}
bridge-98: {2: talk, 4: wrong}
bridge-99: {1: talk, 2: talk, 4: wrong}
bridge-104: {2: talk, 4: wrong}
bridge-111: {4: wrong}
bridge-112: {4: wrong}
bridge-113: {4: wrong}
bridge-114: {1: talk, 4: wrong}
bridge-119: {4: wrong}
bridge-122: {1: talk, 4: wrong}
bridge-128: {4: right}
bridge-132: {2: talk, 4: right}
bridge-134: {1: talk, 4: right}
bridge-136: {4: wrong}
bridge-139: {2: talk, 4: wrong}
bridge-141: {2: talk, 4: wrong}
bridge-154: {4: wrong}
bridge-157: {4: right}
bridge-163: {4: wrong}
bridge-178: {2: talk, 4: wrong}
bridge-182: {4: wrong}
bridge-186: {1: unseen, 4: wrong}
bridge-187: {4: wrong}
bridge-189: {4: wrong}
bridge-191: {4: wrong}
bridge-192: {1: talk, 4: wrong}
bridge-211: {1: talk, 4: wrong}
bridge-217: {2: talk, 4: wrong}
bridge-223: {4: wrong}
bridge-225: {2: wrong, 4: talk}
bridge-232: {4: wrong}
bridge-234: {4: wrong}
bridge-247: {1: talk, 4: wrong}
bridge-256: {4: wrong}
bridge-259: {1: talk, 4: wrong}
bridge-260: {4: wrong}
bridge-262: {4: wrong}
bridge-271: {4: wrong}
bridge-273: {2: wrong, 4: talk}
bridge-280: {4: wrong}
bridge-286: {4: right}
bridge-292: {4: right}
bridge-294: {4: wrong}
bridge-298: {4: wrong}
bridge-304: {2: wrong, 4: talk}
bridge-305: {1: talk, 4: wrong}
bridge-307: {4: wrong}
bridge-311: {2: unseen, 4: wrong}
bridge-316: {2: talk, 4: wrong}
bridge-317: {4: wrong}
bridge-323: {2: wrong, 4: talk}
bridge-325: {2: talk, 4: wrong}
bridge-327: {2: talk, 4: wrong}
bridge-351: {2: talk, 4: wrong}
bridge-364: {4: wrong}
bridge-369: {1: unseen, 4: wrong}
bridge-377: {1: unseen, 4: wrong}
bridge-389: {1: talk, 4: wrong}
bridge-390: {2: talk, 4: wrong}
bridge-398: {4: wrong}
bridge-399: {4: wrong}
bridge-425: {4: wrong}
bridge-426: {4: wrong}
bridge-434: {4: wrong}
bridge-438: {4: wrong}
bridge-439: {2: talk, 4: wrong}
bridge-448: {4: wrong}
bridge-455: {4: wrong}
bridge-459: {2: talk, 4: right}
bridge-474: {2: talk, 4: wrong}
bridge-484: {4: wrong}
mathdial-311: {2: wrong, 4: wrong, 6: wrong, 8: wrong}
mathdial-350: {2: wrong, 5: wrong, 7: wrong, 9: right}
mathdial-368: {2: wrong, 4: wrong, 6: right, 8: wrong}
mathdial-229: {2: wrong, 4: wrong, 6: right, 9: right}
mathdial-256: {2: wrong, 4: right, 6: right, 8: wrong, 10: wrong}
mathdial-291: {2: right, 4: wrong, 6: wrong, 8: right, 10: wrong}
mathdial-145: {2: wrong, 4: wrong, 8: wrong}
mathdial-384: {2: wrong, 4: wrong, 6: wrong, 10: right}
mathdial-264: {2: wrong, 4: right, 6: right, 8: right}
mathdial-325: {3: right, 6: talk}
mathdial-359: {2: wrong, 4: wrong, 8: wrong, 10: right}
mathdial-191: {2: talk, 4: wrong, 6: wrong, 8: wrong, 10: wrong}
mathdial-183: {2: right, 4: right, 6: right, 8: right}
mathdial-292: {2: wrong, 4: wrong, 6: wrong, 8: right, 10: wrong}
mathdial-211: {2: wrong, 4: wrong, 6: right, 8: right, 10: wrong}
mathdial-242: {2: wrong, 4: wrong, 6: wrong, 10: right}
mathdial-185: {2: wrong, 4: right, 6: right, 8: right, 10: right}
mathdial-200: {4: right}
mathdial-318: {2: wrong, 4: wrong, 6: right}
mathdial-398: {2: talk, 4: wrong, 6: right, 8: wrong, 10: wrong}
mathdial-154: {2: right, 4: right, 6: wrong, 8: right, 10: right}
mathdial-268: {7: wrong}
mathdial-220: {2: wrong, 4: wrong, 6: wrong, 10: wrong}
mathdial-381: {2: wrong, 6: wrong, 8: right}
mathdial-255: {2: wrong, 4: wrong, 6: right, 8: wrong, 10: wrong}
mathdial-188: {2: wrong, 4: wrong, 6: wrong, 10: right}
mathdial-252: {2: wrong, 4: right, 6: right, 8: right, 10: wrong}
mathdial-206: {2: wrong, 4: wrong, 6: wrong, 8: wrong, 10: wrong}
mathdial-346: {2: talk, 4: wrong, 6: wrong, 8: wrong, 10: wrong}
mathdial-306: {2: right, 4: wrong, 6: wrong, 8: right}
mathdial-269: {2: wrong, 4: right, 6: right, 8: wrong, 10: wrong}
mathdial-152: {2: right, 8: right, 10: wrong}
mathdial-187: {2: wrong, 4: wrong, 6: wrong, 8: right, 10: right}
mathdial-124: {2: talk, 8: wrong, 10: wrong}
mathdial-23: {2: right, 4: right, 6: right, 8: right, 10: right}
mathdial-335: {2: wrong, 4: wrong, 6: wrong, 8: wrong, 10: wrong}
mathdial-365: {2: wrong, 4: right, 6: right, 10: talk}
mathdial-186: {2: wrong, 4: wrong, 6: wrong, 8: right, 10: right}
mathdial-225: {2: wrong, 4: wrong, 6: wrong, 8: wrong, 10: talk}
mathdial-241: {2: wrong, 4: right, 6: right, 8: wrong, 10: wrong}
mathdial-123: {2: wrong, 4: talk, 6: right, 8: wrong, 10: right}
mathdial-382: {2: wrong, 4: wrong, 6: right, 8: wrong, 10: wrong}
mathdial-389: {2: wrong, 4: right, 6: wrong, 8: wrong, 10: wrong}
mathdial-161: {2: wrong, 4: wrong, 6: wrong, 8: wrong, 10: wrong}
mathdial-280: {2: wrong, 4: right, 6: wrong, 8: right, 10: right}
upchieve-1: {2: talk, 3: talk, 9: talk, 12: wrong, 15: talk}
upchieve-2: {31: talk, 41: talk, 65: unseen, 67: unseen, 88: talk, 90: right, 93: talk}
upchieve-3: {7: talk, 8: talk, 9: talk, 14: talk}
upchieve-4: {4: talk, 14: talk, 27: talk, 34: talk, 54: right}
upchieve-5: {19: talk, 22: talk, 58: talk, 65: wrong, 66: talk, 72: right}
upchieve-6: {6: talk, 7: talk, 13: talk, 17: talk}
upchieve-7: {3: talk, 8: right, 12: wrong, 14: right, 21: talk, 25: talk, 28: talk, 32: right}
upchieve-8: {10: talk, 11: talk, 20: talk, 27: unseen, 29: unseen, 30: talk, 33: unseen, 40: unseen}
upchieve-9: {6: talk, 9: unseen, 16: unseen, 23: right, 26: talk, 34: talk, 37: talk}
upchieve-10: {9: talk, 13: talk, 16: talk, 39: unseen, 45: talk, 54: unseen, 64: wrong}
upchieve-11: {1: talk, 34: talk, 36: wrong, 39: talk, 46: talk, 47: wrong}
upchieve-12: {5: talk, 10: talk, 11: talk, 15: talk, 24: unseen, 29: unseen, 31: unseen}
upchieve-13: {2: talk, 13: talk, 16: wrong, 25: wrong, 30: talk, 37: talk}
upchieve-14: {4: talk, 6: talk, 8: talk, 11: talk}
upchieve-15: {22: talk, 45: unseen, 51: wrong, 58: talk, 71: unseen, 76: unseen, 97: talk, 104: right, 139: talk, 146: wrong, 151: wrong}
upchieve-16: {9: talk, 14: unseen, 15: talk, 21: unseen, 22: unseen, 28: talk, 30: talk, 34: wrong, 35: wrong, 38: right, 43: wrong, 44: wrong, 47: right}
upchieve-17: {3: talk, 4: talk, 5: talk, 25: talk, 29: right}
upchieve-18: {34: talk, 40: talk, 44: talk, 48: unseen, 54: talk}
upchieve-19: {1: talk, 5: talk, 9: talk, 16: talk}
upchieve-20: {5: talk, 6: wrong, 14: right, 22: talk, 44: unseen, 47: unseen, 48: unseen, 52: unseen, 53: unseen, 55: unseen, 60: unseen, 61: unseen, 65: unseen, 71: talk, 114: talk, 128: right, 135: right, 142: wrong, 145: right, 175: talk, 187: unseen}
upchieve-21: {1: talk, 10: talk, 12: wrong, 14: talk, 33: wrong, 36: right, 44: talk}
upchieve-22: {1: talk, 3: talk, 5: unseen, 9: right, 13: talk, 15: talk, 19: right}
upchieve-23: {13: talk, 16: talk, 19: talk, 36: talk}
upchieve-24: {5: talk, 9: wrong, 12: right, 14: talk, 19: wrong, 20: talk, 23: right, 26: wrong, 28: right, 37: wrong, 39: wrong, 42: right, 45: wrong, 47: right, 70: talk}
upchieve-25: {7: talk, 16: talk, 28: talk, 88: talk}
upchieve-26: {1: talk, 2: talk, 13: right, 35: talk, 56: talk}
upchieve-27: {3: talk, 5: talk, 7: talk, 16: talk}
upchieve-28: {1: talk, 3: talk, 6: talk, 8: unseen, 9: unseen, 17: talk}
upchieve-29: {5: talk, 14: talk, 31: talk, 36: talk}
upchieve-30: {1: talk, 6: talk, 11: talk, 31: talk, 33: right}
